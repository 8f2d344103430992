// Memory that the device can use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vulkan/device.hpp"

VK_DEFINE_HANDLE(VmaAllocation)

namespace onnx_gpu::vulkan {

enum class Use : std::uint8_t { compute, upload, download };

// A part of a buffer: the buffer, an offset and a size.
using Span = VkDescriptorBufferInfo;

class Buffer {
 public:
  Buffer(const Device& device, std::size_t size, Use use);

  [[nodiscard]] Span span(std::size_t offset, std::size_t size) const {
    return {buffer_.get(), offset, size};
  }

  // The rest are for uploads and downloads, which the host can reach.
  [[nodiscard]] std::byte* data() const { return data_; }
  void finish_writing() const;
  void begin_reading() const;

 private:
  VmaAllocator allocator_;
  VmaAllocation allocation_ = VK_NULL_HANDLE;
  Owned<VkBuffer> buffer_;
  std::byte* data_ = nullptr;
};

// The bytes of all the buffers that exist now.
std::size_t allocated_bytes(const Device& device);

}  // namespace onnx_gpu::vulkan
