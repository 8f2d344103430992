// Split reductions, for a layer with too few results to fill a device. Several invocations each
// take a part of a result's long sum, and a second dispatch adds the parts.
#pragma once

#include <cstdint>

#include "plan/planner.hpp"

namespace onnx_gpu {

// Into how many parts to split sums of `length` units: a power of two that leaves each part
// `least` units or more. It is 1 for a layer that has enough `results`.
std::int64_t split_parts(std::int64_t results, std::int64_t length, std::int64_t least);

struct SplitSum {
  Region parts;  // [outer, count, inner]
  std::int64_t outer;
  std::int64_t count;
  std::int64_t inner;
  Region residual;  // any region, if there is none
  Region result;
};

void emit_split_sum(Planner& planner, const SplitSum& sum, const Epilogue& epilogue);

}  // namespace onnx_gpu
