// What planning needs to know of a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace onnx_gpu::vulkan {

// In order of preference.
enum class DeviceKind : std::uint8_t { discrete, integrated, virtual_gpu, software };

const char* name_of(DeviceKind kind);

struct DeviceInfo {
  std::string name;
  std::string driver;
  DeviceKind kind = DeviceKind::software;
  std::size_t largest_binding = 0;  // bytes
  std::size_t memory = 0;           // bytes
  std::size_t binding_alignment = 0;
  bool has_int64 = false;
  bool has_fp16_storage = false;
};

// The index that `wanted` means among `devices`: a number, or a part of a name in any letter case.
// The empty text means the first. Throws harness::Error, which lists them.
std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);

}  // namespace onnx_gpu::vulkan
