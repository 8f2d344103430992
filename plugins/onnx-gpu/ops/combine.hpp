// The ways to combine two numbers, and their results when constants are folded.
#pragma once

#include <cstdint>

namespace onnx_gpu {

// With the numbers of elementwise.comp.
enum class Combine : std::uint8_t {
  first,
  add,
  sub,
  mul,
  div,
  min,
  max,
  prelu,
  multiply_add,
  pow,
  mod,
  fmod,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  less,
  greater,
  less_or_equal,
  greater_or_equal,
  where,
};

// For `first`, the arithmetic but for `pow`, and the comparisons.
double combine(Combine how, double x, double y);
std::int64_t combine(Combine how, std::int64_t x, std::int64_t y);

}  // namespace onnx_gpu
