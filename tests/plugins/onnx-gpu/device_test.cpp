#include <gmock/gmock.h>

#include "vulkan/device_info.hpp"
#include "vulkan/float_controls.hpp"

namespace onnx_gpu::vulkan {
namespace {

using testing::ElementsAre;

TEST(VulkanDevices, FollowCudaVisibleDevices) {
  const std::vector<DeviceInfo> devices{{.kind = DeviceKind::software, .uuid = "6d"},
                                        {.kind = DeviceKind::discrete, .uuid = "amd"},
                                        {.kind = DeviceKind::discrete, .uuid = "GPU-a"},
                                        {.kind = DeviceKind::discrete, .uuid = "GPU-b"},
                                        {.kind = DeviceKind::discrete, .uuid = "GPU-c"}};
  using Uuids = std::vector<std::string>;
  EXPECT_THAT(preferred_order(devices, std::nullopt), ElementsAre(1, 2, 3, 4, 0));
  EXPECT_THAT(preferred_order(devices, Uuids{"GPU-c", "GPU-a"}), ElementsAre(4, 2, 1, 0));
  EXPECT_THAT(preferred_order(devices, Uuids{}), ElementsAre(1, 0));
}

TEST(FloatControls, AreAskedForOnlyWhereTheDeviceHasThem) {
  // The header, OpCapability Shader, OpEntryPoint GLCompute %7 "a", and OpNop.
  const Words code{0x07230203, 0x10500, 0, 9, 0, 0x20011, 1, 0x4000f, 5, 7, 'a', 0x10000};
  EXPECT_EQ(with_float_controls(code, {}), code);
  EXPECT_THAT(with_float_controls(code, {.keeps_nans = true}),
              ElementsAre(0x07230203, 0x10500, 0, 9, 0, 0x20011, 4466, 0x20011, 1, 0x4000f, 5, 7,
                          'a', 0x40010, 7, 4461, 32, 0x10000));
}

}  // namespace
}  // namespace onnx_gpu::vulkan
