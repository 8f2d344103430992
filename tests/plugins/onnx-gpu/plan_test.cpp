// Planning for devices that the test machine doesn't have.
#include "plan/plan.hpp"

#include <gtest/gtest.h>
#include <harness/plugin.hpp>

#include "ops/analysis.hpp"
#include "plan/pool.hpp"

namespace onnx_gpu {
namespace {

using vulkan::DeviceInfo;
using vulkan::DeviceKind;

PlanOptions gpu() {
  return {.device = {.name = "Model 4090",
                     .kind = DeviceKind::discrete,
                     .largest_binding = 1U << 30U,
                     .binding_alignment = 16,
                     .has_int64 = true},
          .tune_for = DeviceKind::discrete};
}

Program program_of(const std::vector<Node>& nodes, const TensorType& x,
                   const Shape& weights = {1}) {
  return analyze(
      {.opset = 17,
       .inputs = {{"x", x.type}},
       .outputs = {"y"},
       .initializers = {{"w", std::make_shared<const Tensor>(TensorType{x.type, weights})}},
       .nodes = nodes},
      {Tensor(x)});
}

std::string failure_of(const Program& program, const PlanOptions& options) {
  try {
    make_plan(program, options);
  } catch (const harness::Error& error) {
    return error.what();
  }
  return "";
}

std::string conv_variant(std::int64_t channels, std::int64_t kernel, const PlanOptions& options) {
  const Program program =
      program_of({{"conv", "Conv", {"x", "w"}, {"y"}}}, {DataType::float32, {1, channels, 42, 42}},
                 {channels, channels, kernel, kernel});
  return make_plan(program, options).tasks.at(1).variant;
}

TEST(Plan, PicksKernelsByTheDevicesKindAndTheShapes) {
  PlanOptions options = gpu();
  EXPECT_EQ(conv_variant(64, 1, options), "shared");
  EXPECT_EQ(conv_variant(64, 3, options), "winograd4");
  EXPECT_EQ(conv_variant(16, 3, options), "tiled");
  options.tune_for = DeviceKind::integrated;
  EXPECT_EQ(conv_variant(64, 1, options), "tiled");
}

TEST(Plan, AvoidsWinogradWhereItsTensorsWouldNotFit) {
  PlanOptions options = gpu();
  options.device.largest_binding = 500'000;
  EXPECT_EQ(conv_variant(64, 3, options), "shared");
}

TEST(Plan, CopiesWhatTheDeviceCannotBindInPlace) {
  const Program program =
      program_of({{"a", "Neg", {"x"}, {"a"}},
                  {"b", "Abs", {"x"}, {"b"}},
                  {"join", "Concat", {"a", "b"}, {"y"}, {{"axis", std::int64_t{0}}}}},
                 {DataType::float32, {8}});
  PlanOptions options = gpu();
  EXPECT_EQ(make_plan(program, options).dispatch_count(), 2);
  options.device.binding_alignment = 256;
  EXPECT_EQ(make_plan(program, options).dispatch_count(), 3);
}

TEST(Plan, ReusesABufferOnlyAfterABarrierThatTheDataNeed) {
  const Program program = program_of({{"a", "Neg", {"x"}, {"a"}},
                                      {"b", "Abs", {"a"}, {"b"}},
                                      {"d", "Relu", {"a"}, {"d"}},
                                      {"e", "Tanh", {"x"}, {"e"}},
                                      {"y", "Sum", {"b", "d", "e"}, {"y"}}},
                                     {DataType::float32, {8}});
  const Plan plan = make_plan(program, gpu());
  const Pool pool = assign_buffers(plan, true);
  std::map<std::string, std::size_t> buffers;
  for (const auto& [value, placement] : plan.placements)
    buffers[value->name] = pool.buffer_of.at(placement.region.block);
  // Nothing reads `a` after `d`, but `e` may run beside `d`.
  EXPECT_NE(buffers["e"], buffers["a"]);
  EXPECT_GT(pool.hits, 0);
}

TEST(Plan, NamesTheFeatureThatTheDeviceLacks) {
  const Program program = program_of({{"flip", "Neg", {"x"}, {"y"}}}, {DataType::int64, {8}});
  PlanOptions options = gpu();
  options.device.has_int64 = false;
  EXPECT_TRUE(
      failure_of(program, options).starts_with("Neg node 'flip': Model 4090 has no 64-bit"));
  options.fp16 = true;
  EXPECT_TRUE(failure_of(program, options).starts_with("Model 4090 has no 16-bit storage"));
}

TEST(Device, IsChosenByIndexOrName) {
  const std::vector<DeviceInfo> devices{gpu().device, {.name = "llvmpipe (LLVM 1)"}};
  EXPECT_EQ(choose_device(devices, ""), 0);
  EXPECT_EQ(choose_device(devices, "1"), 1);
  EXPECT_EQ(choose_device(devices, "4090"), 0);
  EXPECT_EQ(choose_device(devices, "LLVMpipe"), 1);
  EXPECT_THROW(choose_device(devices, "2"), harness::Error);
}

}  // namespace
}  // namespace onnx_gpu
