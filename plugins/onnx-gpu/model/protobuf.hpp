// Reading ONNX's files.
#pragma once

#include <filesystem>

#include "model/tensor.hpp"

namespace onnx {
class ModelProto;
class TensorProto;
}  // namespace onnx

namespace onnx_gpu {

// These throw harness::Error.

onnx::ModelProto read_model(const std::filesystem::path& file);

// A file of one TensorProto, as in the standard's tests.
Tensor read_tensor(const std::filesystem::path& file);

// What it says that it has in another file.
std::size_t external_bytes(const onnx::TensorProto& proto);

// External data is looked for beside `file`, which `proto` came from. A tensor of a type that has
// no size comes without its data.
Tensor to_tensor(const onnx::TensorProto& proto, const std::filesystem::path& file);

}  // namespace onnx_gpu
