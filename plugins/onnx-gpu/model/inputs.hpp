// The tensors that a model is run on.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/graph.hpp"

namespace onnx_gpu {

struct GivenInput {
  Tensor tensor;
  bool fills = false;  // it is one number for every element
};

struct InputSettings {
  std::map<std::string, Shape> shapes;
  std::map<std::string, GivenInput> given;
  std::map<std::string, std::vector<std::string>> strings;  // only ONNX Runtime takes those
  std::uint32_t seed = 0;
  // From the backend: the inputs that can't be random, and the most bytes that one may take.
  std::set<std::string> deciding_shapes;
  std::size_t largest = -1;
};

// One for each of `inputs`. A free dimension is that of a given tensor or shape, or of another
// input's dimension with the same name, or else 1 if it is the first. Random floats are uniform in
// [0, 1), and integers and bools are 0 or 1, which is a valid index or mask. Throws harness::Error.
std::vector<Tensor> make_inputs(const std::vector<Input>& inputs, const InputSettings& settings);

}  // namespace onnx_gpu
