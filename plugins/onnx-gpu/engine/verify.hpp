// Checking the engine's answers against ONNX Runtime's.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "engine/executable.hpp"

namespace onnx_gpu {

struct Verification {
  const std::filesystem::path& model;
  const Graph& graph;
  const Program& program;
  const std::vector<Tensor>& inputs;
  bool fp16;
  // Runs the same plan again, keeping every value. It is called only if they are needed.
  std::function<const Executable&()> trace;
};

double tolerance_for(bool fp16);

struct Verdict {
  double error = 0;  // the largest relative one
  std::vector<std::string>
      disputed;  // nodes that are unchecked, as ONNX Runtime computes them otherwise
};

// Throws harness::Error, which names the first node that diverges, or NoReference.
Verdict verify(const Verification& what, const std::vector<Tensor>& outputs);

}  // namespace onnx_gpu
