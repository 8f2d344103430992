// Tensors in files. These throw harness::Error, which names the file.
#pragma once

#include <filesystem>
#include <vector>

#include "model/tensor.hpp"

namespace onnx_gpu {

// An .npy file, or an ONNX TensorProto.
Tensor load_tensor(const std::filesystem::path& file);

// As 0.npy, 1.npy and so on. NumPy has no bfloat16, so that becomes float32.
void save_tensors(const std::filesystem::path& folder, const std::vector<Tensor>& tensors);

}  // namespace onnx_gpu
