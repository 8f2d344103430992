#include "torch-train/libtorch/gpu_trace.hpp"

#include <gtest/gtest.h>

namespace torch_train {
namespace {

TEST(GpuTrace, StreamsThatOverlapCountOnceAndLabelsNotAtAll) {
  const GpuTrace trace = read_trace({
      {.name = "layer", .is_label = true, .id = 1},
      {.name = "aten::add", .id = 3, .start = 2},
      {.name = "aten::add", .id = 2, .start = 1},
      {.name = "cudaLaunchKernel", .id = 3, .op_id = 2, .start = 1},
      {.name = "layer", .is_on_gpu = true, .op_id = 1, .start = 10, .seconds = 100},
      {.name = "add", .is_on_gpu = true, .op_id = 2, .start = 10, .seconds = 4},
      {.name = "copy", .is_on_gpu = true, .op_id = 2, .start = 11, .seconds = 1},
      {.name = "add", .is_on_gpu = true, .op_id = 3, .start = 13, .seconds = 2},
      {.name = "graph's", .is_on_gpu = true, .start = 50, .seconds = 1},
  });
  EXPECT_EQ(trace.busy_seconds, 6);
  EXPECT_DOUBLE_EQ(trace.busy_share, 6.0 / 41);
  EXPECT_EQ(trace.kernels, 4U);
  const std::vector<GpuCall>& calls = trace.calls.at("aten::add");
  ASSERT_EQ(calls.size(), 2U);
  EXPECT_EQ(calls[0].seconds, 5);
  EXPECT_EQ(calls[1].seconds, 2);
}

}  // namespace
}  // namespace torch_train
