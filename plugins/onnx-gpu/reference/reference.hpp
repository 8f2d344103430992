// A model's right answers, from ONNX Runtime on the CPU.
#pragma once

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/tensor.hpp"

namespace onnx_gpu {

using NamedTensors = std::map<std::string, Tensor>;

// ONNX Runtime can't load the model, as when it lacks an op for some type.
class NoReference : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// It loads the model, and then fails to run it.
class ReferenceFails : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Reference {
  NamedTensors values;    // those that were wanted
  NamedTensors replaced;  // what the nodes made of those that were imposed
};

// `wanted` may name any value of the graph. Where `imposed` names a node's output, the nodes after
// it read that tensor instead. Throws one of the two above.
Reference run_reference(const std::filesystem::path& model, const NamedTensors& inputs,
                        const std::vector<std::string>& wanted, const NamedTensors& imposed = {});

}  // namespace onnx_gpu
