// Walking several tensors together by their strides, which is all that broadcasts, slices,
// transposes and tiles are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/call.hpp"

namespace onnx_gpu {

// In elements.
struct Path {
  Shape strides;
  std::int64_t start = 0;
};

struct Walk {
  Shape extents;
  std::vector<Path> paths;

  // Where a path is after `index` steps in row-major order.
  [[nodiscard]] std::int64_t offset(std::size_t path, std::int64_t index) const;

  // Merges the axes that every path takes as one.
  void simplify();

  // Counts in quads from now on, if every path of a simplified walk allows it.
  bool take_quads();

  // The rank, the extents and each path's strides, as the shaders' AXES.
  [[nodiscard]] Words constants() const;
};

Words axes_words(const Shape& values);

Shape strides_of(const Shape& shape);

// The product of the extents before `axis`, and of those from it on.
std::int64_t count_before(const Shape& shape, std::int64_t axis);
std::int64_t count_from(const Shape& shape, std::int64_t axis);

// By NumPy's rules. They throw harness::Error if the shapes don't fit.
Shape broadcast(const Shape& a, const Shape& b);
Shape broadcast_strides(const Shape& from, const Shape& to);

// These copy along a walk whose paths are the source's and then the result's.
void copy_on_host(const Walk& walk, const Tensor& source, Tensor& result);
void copy_on_device(Planner& planner, Walk walk, DataType type, Region source, Region result);

// The walk that fills a dense result of `extents`.
Walk dense_walk(const Shape& extents, Path source);

// Makes `result` from `source` along a dense walk in the layout's stored shapes. If the elements
// are already in that order, it is a view and nothing is copied.
void take(Planner& planner, Walk walk, const Value& source, const Value& result, Layout layout);

}  // namespace onnx_gpu
