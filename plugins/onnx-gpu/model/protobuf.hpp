// Reading ONNX's files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "model/tensor.hpp"

namespace onnx {
class GraphProto;
class ModelProto;
class TensorProto;
}  // namespace onnx

namespace onnx_gpu {

// These throw harness::Error.

// With its local functions inlined.
onnx::ModelProto read_model(const std::filesystem::path& file);

// Initializers and attributes, in subgraphs too, each with its own name or its node's.
void for_each_tensor(onnx::GraphProto& graph,
                     const std::function<void(onnx::TensorProto&, const std::string&)>& visit);

// A file of one TensorProto, as in the standard's tests.
Tensor read_tensor(const std::filesystem::path& file);

// What it says that it has in another file.
std::size_t external_bytes(const onnx::TensorProto& proto);

// External data is looked for beside `file`, which `proto` came from. A tensor of a type that has
// no size comes without its data.
Tensor to_tensor(const onnx::TensorProto& proto, const std::filesystem::path& file);

// Has the model from `file` name its data files by their real paths, less the first slash. Like
// to_tensor, it refuses one outside the model's folder.
void name_data_files_from_root(onnx::ModelProto& model, const std::filesystem::path& file);

}  // namespace onnx_gpu
