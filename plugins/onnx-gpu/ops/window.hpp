// The geometry that convolutions and pools share.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/op.hpp"

namespace onnx_gpu {

// Along one axis.
struct Slide {
  std::int64_t source = 1;
  std::int64_t result = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

// Axes that the tensor lacks, from z on, have one element.
struct Window {
  Slide z;
  Slide y;
  Slide x;
  Shape result;              // the extents of the axes that it has
  bool is_disputed = false;  // as in Operation

  [[nodiscard]] std::int64_t taps() const { return z.kernel * y.kernel * x.kernel; }

  // Those of glsl/window.glsl.
  [[nodiscard]] Words constants() const;
};

// From the node's attributes, over the axes of its first input that follow the channels.
Window window_of(const Call& call, const Shape& kernel, bool is_transposed = false);

// Those that window_of always reads, and `others`.
std::vector<AttributeRule> window_attributes(std::vector<AttributeRule> others);

}  // namespace onnx_gpu
