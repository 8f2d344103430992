// Between ONNX Runtime's values and tensors.
#pragma once

#include <onnxruntime_cxx_api.h>

#include <string>
#include <vector>

#include "model/graph.hpp"

namespace onnx_gpu {

std::vector<Input> inputs_of(const Ort::Session& session);

// They refer to the tensors' memory.
std::vector<Ort::Value> views_of(std::vector<Tensor>& tensors);

// The texts are repeated until it is full.
Ort::Value strings_of(const Shape& shape, const std::vector<std::string>& texts);

// What isn't a tensor becomes one of no type.
std::vector<Tensor> copies_of(const std::vector<Ort::Value>& values);

std::vector<const char*> pointers_to(const std::vector<std::string>& names);

}  // namespace onnx_gpu
