// Says what was being done when an error was thrown.
#pragma once

#include <harness/plugin.hpp>

#include <string>

namespace onnx_gpu {

// Returns what `work` does. A harness::Error from it is thrown again as "CONTEXT: its message".
auto in_context(const std::string& context, const auto& work) {
  try {
    return work();
  } catch (const harness::Error& error) {
    throw harness::Error(context + ": " + error.what());
  }
}

}  // namespace onnx_gpu
