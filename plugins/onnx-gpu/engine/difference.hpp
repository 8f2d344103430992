// How far a result is from its reference.
#pragma once

#include <cstdint>
#include <string>

#include "model/tensor.hpp"

namespace onnx_gpu {

struct Difference {
  // The largest |ours - theirs| / (|theirs| + typical size). It is infinite for another shape or
  // type, unequal integers, or a NaN or infinity that only one has.
  double error = 0;
  std::string text;  // the worst element
};

Difference difference(const Tensor& ours, const Tensor& theirs);

// For quantized levels, which may be `rounding` apart. The error is 0 or infinite.
Difference difference_of_levels(const Tensor& ours, const Tensor& theirs, int rounding);

// For the result of a Concat. Each part has its own typical size, or a detector's scores would
// vanish among its boxes.
Difference difference_by_parts(const Tensor& ours, const Tensor& theirs, std::int64_t axis,
                               const Shape& sizes);

// For indices into `axis` of `values`, from a TopK or an ArgMax: how far the values that ours pick
// are from those that theirs do. So ties, and near ties, may fall either way.
Difference difference_of_choices(const Tensor& ours, const Tensor& theirs, const Tensor& values,
                                 std::int64_t axis);

}  // namespace onnx_gpu
