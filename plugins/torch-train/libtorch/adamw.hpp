// AdamW as PyTorch's Python runs it by default. LibTorch's own launches nine ops for each tensor,
// which on a GPU would be slower than any real trainer's.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <vector>

#include "tensors.hpp"

namespace torch_train {

class AdamW {
 public:
  // With `all_at_once`, each op takes all the tensors, as suits a GPU. Otherwise they take turns,
  // which keeps each in a CPU's cache.
  AdamW(const Tensors& parameters, double rate, bool all_at_once);

  // Those with no gradient are left as they are.
  void step();
  void zero_grad();

  // The moments, of the parameters that have had a gradient.
  [[nodiscard]] Tensors state() const;

 private:
  struct Slot {
    at::Tensor parameter, mean, mean_square;
    std::int64_t steps = 0;
  };

  void update(std::span<Slot* const> slots) const;

  std::vector<Slot> slots_;
  double rate_;
  bool all_at_once_;
};

}  // namespace torch_train
