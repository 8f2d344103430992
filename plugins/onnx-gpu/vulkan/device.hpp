// An open Vulkan device, with its one compute queue and its allocator.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "vulkan/device_info.hpp"
#include "vulkan/handle.hpp"

VK_DEFINE_HANDLE(VmaAllocator)

namespace onnx_gpu::vulkan {

// The machine has no driver, or none with a device that can compute.
class NoDevice : public std::runtime_error {
 public:
  explicit NoDevice(bool lacks_driver = true);
};

// It must outlive all that is made with it.
class Device {
 public:
  // `wanted` is as for choose_device, among the devices in their preferred_order.
  explicit Device(const std::string& wanted);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] VkDevice handle() const { return device_.get(); }
  [[nodiscard]] VkQueue queue() const { return queue_; }
  [[nodiscard]] std::uint32_t queue_family() const { return queue_family_; }
  [[nodiscard]] VmaAllocator allocator() const { return allocator_.get(); }
  [[nodiscard]] const VkPhysicalDeviceProperties& properties() const { return properties_; }
  // 0 if the queue has no timestamps.
  [[nodiscard]] std::uint32_t timestamp_bits() const { return timestamp_bits_; }

 private:
  void open(VkPhysicalDevice physical);

  Owned<VkInstance> instance_;
  Owned<VkDevice> device_;
  Owned<VmaAllocator> allocator_;
  DeviceInfo info_;
  VkPhysicalDeviceProperties properties_{};
  VkQueue queue_ = VK_NULL_HANDLE;
  std::uint32_t queue_family_ = 0;
  std::uint32_t timestamp_bits_ = 0;
};

}  // namespace onnx_gpu::vulkan
