// What planning needs to know of a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace onnx_gpu::vulkan {

// In order of preference.
enum class DeviceKind : std::uint8_t { discrete, integrated, virtual_gpu, software };

const char* name_of(DeviceKind kind);

// What a shader may ask of a device's arithmetic. Unasked, a driver may assume that there is no
// NaN, and round to fp16 as it likes.
struct FloatControls {
  bool keeps_nans = false;       // and infinities and signed zeros, in fp32
  bool keeps_half_nans = false;  // likewise in fp16
  bool rounds_halves_to_even = false;
};

// A product that a subgroup does as one, of m x k and k x n halves into floats.
struct MatrixUnit {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t subgroup_size = 0;

  [[nodiscard]] std::int64_t group_size() const { return 4 * subgroup_size; }  // of our shaders
};

struct DeviceInfo {
  std::string name;
  std::string driver;
  DeviceKind kind = DeviceKind::software;
  std::size_t largest_binding = 0;  // bytes
  std::size_t memory = 0;           // bytes
  std::size_t binding_alignment = 0;
  bool has_int64 = false;
  bool has_fp16_storage = false;
  std::string uuid;  // with "GPU-" for one of NVIDIA's, as nvidia-smi writes it
  FloatControls float_controls;
  bool has_fp16_arithmetic = false;
  std::optional<MatrixUnit> matrix_unit;
};

// The positions of those `devices` that are left when NVIDIA's are only the `visible` ones, in that
// order. Devices come in the order of their kinds.
std::vector<std::size_t> preferred_order(const std::vector<DeviceInfo>& devices,
                                         const std::optional<std::vector<std::string>>& visible);

// The index that `wanted` means among `devices`: a number, or a part of a name in any letter case.
// The empty text means the first. Throws harness::Error, which lists them.
std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);

}  // namespace onnx_gpu::vulkan
