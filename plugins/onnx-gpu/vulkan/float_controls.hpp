// Adds the float controls that a device offers to a shader, which is compiled for any device.
#pragma once

#include <cstdint>
#include <span>

#include "vulkan/device_info.hpp"
#include "vulkan/kernel.hpp"

namespace onnx_gpu::vulkan {

// `code` is SPIR-V 1.4 or later, with one entry point.
Words with_float_controls(std::span<const std::uint32_t> code, const FloatControls& controls);

}  // namespace onnx_gpu::vulkan
