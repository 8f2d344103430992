#include "vulkan/handle.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

namespace onnx_gpu::vulkan {
namespace {

std::string cause_of(VkResult result) {
  switch (result) {
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost. Its driver crashed or reset it, as many do when work takes "
             "seconds on a GPU that drives a display; try smaller `shapes`, or another `device`";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "the device is out of memory; try smaller `shapes`, or `precision: fp16`";
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case VK_ERROR_LAYER_NOT_PRESENT:
      return "a layer that the environment asks for isn't installed";
    case VK_ERROR_INITIALIZATION_FAILED:
      return "the driver failed to initialize it";
    default:
      return fmt::format("VkResult {}", static_cast<int>(result));
  }
}

}  // namespace

void check(VkResult result, const char* action) {
  if (result < 0)
    throw harness::Error(fmt::format("Vulkan can't {}: {}", action, cause_of(result)));
}

}  // namespace onnx_gpu::vulkan
