// Finds ONNX Runtime when a case needs it, so that the plugin works with the user's own.
#pragma once

#include <harness/plugin.hpp>

#include <stdexcept>

namespace onnx_gpu {

class NoRuntime : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Takes the one in the case's Python, or else the system's. Call it before anything in Ort::.
// Throws NoRuntime, which says how to get one.
void load_onnxruntime(harness::State& state);

}  // namespace onnx_gpu
