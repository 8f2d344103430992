#include "ops/split_sum.hpp"

#include "ops/elementwise.hpp"

namespace onnx_gpu {

std::int64_t split_parts(std::int64_t results, std::int64_t length, std::int64_t least) {
  constexpr std::int64_t most_parts = 16;
  constexpr std::int64_t enough_results = 1U << 20U;
  std::int64_t parts = 1;
  while (parts < most_parts && results * parts * 2 <= enough_results && length % (parts * 2) == 0 &&
         length / (parts * 2) >= least) {
    parts *= 2;
  }
  return parts;
}

void emit_split_sum(Planner& planner, const SplitSum& sum, const Epilogue& epilogue) {
  planner.dispatch_each({planner.shader("split_sum", planner.step_type()),
                         words(constants_of(epilogue), sum.count, sum.inner)},
                        {{sum.result}, {sum.residual, sum.parts}}, sum.outer * sum.inner);
}

}  // namespace onnx_gpu
