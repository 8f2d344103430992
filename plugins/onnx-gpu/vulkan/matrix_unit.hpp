#pragma once

#include <array>
#include <optional>

#include "vulkan/device_info.hpp"
#include "vulkan/loader.hpp"

namespace onnx_gpu::vulkan {

inline constexpr std::array matrix_extensions{VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME,
                                              VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};

// The largest cooperative product that our shaders can use, of a device that offers those.
std::optional<MatrixUnit> find_matrix_unit(VkInstance instance, VkPhysicalDevice physical);

}  // namespace onnx_gpu::vulkan
