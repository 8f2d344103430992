// The engines that `infer` can time a model on.
#pragma once

#include <harness/plugin.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "model/inputs.hpp"

namespace onnx_gpu {

struct Inference {
  std::string place;  // "on the CPU"
  std::vector<Input> declared;
  std::vector<Tensor> inputs;
  std::vector<std::string> output_names;
  std::vector<Tensor> outputs;
};

// Each measures the model, and reports what only it knows. They throw harness::Error.
Inference time_on_onnxruntime(harness::State& state, const std::filesystem::path& model,
                              const InputSettings& settings);
Inference time_on_vulkan(harness::State& state, const std::filesystem::path& model,
                         const InputSettings& settings);

}  // namespace onnx_gpu
