// Checking the engine's answers against ONNX Runtime's.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "engine/executable.hpp"

namespace onnx_gpu {

struct Verification {
  const std::filesystem::path& model;
  const Graph& graph;
  const std::vector<Tensor>& inputs;
  bool fp16;
  // Runs the same plan again, keeping every value. It is called only if the outputs differ.
  std::function<const Executable&()> trace;
};

double tolerance_for(bool fp16);

// Returns the largest relative error. Throws harness::Error, which names the first node that
// diverges, or NoReference.
double verify(const Verification& what, const std::vector<Tensor>& outputs);

}  // namespace onnx_gpu
