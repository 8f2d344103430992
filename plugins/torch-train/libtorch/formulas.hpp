// What one op costs.
#pragma once

#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace torch_train {

// Of a matrix product, a convolution or fused attention. Nothing for any other op.
std::optional<double> multiply_adds(const at::RecordFunction& op);

enum class Uncounted : std::uint8_t {
  no_arithmetic,  // views, copies and new tensors, and ops that are only made of other ops
  by_convention,  // elementwise ops, norms, pooling and the like, which are linear in their input
  no_formula,
};

Uncounted why_uncounted(const at::RecordFunction& op);

// Takes the arguments of aten::convolution.
std::vector<std::int64_t> convolved_shape(c10::ArrayRef<const c10::IValue> arguments);

}  // namespace torch_train
