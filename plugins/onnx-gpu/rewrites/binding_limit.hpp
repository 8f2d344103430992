// How much of a tensor one of the device's bindings holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "model/tensor.hpp"

namespace onnx_gpu {

struct BindingLimit {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  bool fp16 = false;  // float32 tensors are stored as such

  // At most, since narrow numbers take four bytes on the device.
  [[nodiscard]] std::size_t bytes_of(const TensorType& kind) const {
    const bool is_halved = fp16 && kind.type == DataType::float32;
    return kind.count() * (is_halved ? 2 : std::max<std::size_t>(size_of(kind.type), 4));
  }
};

}  // namespace onnx_gpu
