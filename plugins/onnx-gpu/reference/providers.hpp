// ONNX Runtime's execution providers, several of which have functions of their own.
#pragma once

#include <onnxruntime_cxx_api.h>

#include <map>
#include <string>

namespace onnx_gpu {

using ProviderOptions = std::map<std::string, std::string>;

// `name` is without "ExecutionProvider", in any letter case. Returns ONNX Runtime's spelling of it.
// Throws harness::Error if this build lacks it.
std::string add_provider(Ort::SessionOptions& session, const std::string& name,
                         const ProviderOptions& options);

}  // namespace onnx_gpu
