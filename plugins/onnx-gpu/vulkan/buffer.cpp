#include "vulkan/buffer.hpp"

#include <vk_mem_alloc.h>

#include <algorithm>
#include <array>

namespace onnx_gpu::vulkan {

Buffer::Buffer(const Device& device, std::size_t size, Use use) : allocator_(device.allocator()) {
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = std::max<std::size_t>(size, 1),  // Vulkan has no empty buffers
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VmaAllocationCreateInfo placement{.usage = VMA_MEMORY_USAGE_AUTO};
  if (use == Use::compute) {
    // Or a model too large for a GPU would be timed in the host's memory.
    placement.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  } else {
    placement.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT |
                      (use == Use::upload ? VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT
                                          : VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT);
  }
  VkBuffer buffer = VK_NULL_HANDLE;
  VmaAllocationInfo placed;
  check(vmaCreateBuffer(allocator_, &info, &placement, &buffer, &allocation_, &placed),
        "allocate a buffer");
  buffer_ = {buffer, [allocator = allocator_, allocation = allocation_](VkBuffer made) {
               vmaDestroyBuffer(allocator, made, allocation);
             }};
  data_ = static_cast<std::byte*>(placed.pMappedData);
}

void Buffer::finish_writing() const {
  check(vmaFlushAllocation(allocator_, allocation_, 0, VK_WHOLE_SIZE), "flush an upload");
}

void Buffer::begin_reading() const {
  check(vmaInvalidateAllocation(allocator_, allocation_, 0, VK_WHOLE_SIZE), "read a download");
}

std::size_t allocated_bytes(const Device& device) {
  std::array<VmaBudget, VK_MAX_MEMORY_HEAPS> heaps{};
  vmaGetHeapBudgets(device.allocator(), heaps.data());
  std::size_t total = 0;
  for (const VmaBudget& heap : heaps) total += heap.statistics.allocationBytes;
  return total;
}

}  // namespace onnx_gpu::vulkan
