// A model's synthetic arguments, from the parameters `input`, `unpack`, `batch` and `imgsz`.
#pragma once

#include <ATen/core/Tensor.h>
#include <harness/plugin.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "interface.hpp"

namespace torch_train {

struct Input {
  enum class Kind : std::uint8_t { none, tensor, list, map };

  Kind kind = Kind::none;
  at::Tensor tensor;
  std::vector<Input> items;
  std::string key;  // in the map that holds it

  // Undefined if there is none.
  [[nodiscard]] at::Tensor first_tensor() const;
};

// A list of positional arguments, or a map of keywords. Floats are uniform in [0, 1), and integers
// and bools are 0 or 1, which is a valid index or mask. Tensors with no dtype given take that of
// `defaults`. `size` replaces each first dimension, as `batch` otherwise does.
Input make_input(harness::State& state, const Front& front, const at::TensorOptions& defaults,
                 std::optional<std::int64_t> size);

}  // namespace torch_train
