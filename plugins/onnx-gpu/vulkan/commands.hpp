// A command buffer: recorded once, and submitted any number of times.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "vulkan/buffer.hpp"
#include "vulkan/pipelines.hpp"

namespace onnx_gpu::vulkan {

using Seconds = std::chrono::duration<double>;

// Commands run as if in order. A barrier stands only before one that touches what an earlier one
// wrote, or writes what it read, so independent work can overlap.
class Commands {
 public:
  // It has room for so many dispatches and marks.
  Commands(const Device& device, std::size_t dispatches, std::size_t marks);

  void copy(Span from, Span to);

  // Workgroups are laid out in two dimensions, so there may be a few more than `groups`.
  void dispatch(const Pipeline& pipeline, const Operands<Span>& operands, std::int64_t groups);

  // Notes the device's time when all earlier commands have finished and no later one has begun.
  void mark();

  // Returns once the device has finished, and the host can read what it wrote.
  void run();

  // The last run's times from each mark to the next. Empty on a device without timestamps.
  [[nodiscard]] std::vector<Seconds> intervals() const;

 private:
  void order(std::span<const Span> writes, std::span<const Span> reads);
  void barrier();

  const Device& device_;
  Owned<VkCommandPool> pool_;
  Owned<VkDescriptorPool> descriptors_;
  Owned<VkQueryPool> timestamps_;
  Owned<VkFence> finished_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::vector<Span> written_;  // since the last barrier
  std::vector<Span> read_;
  std::uint32_t marks_ = 0;
  bool recording_ = true;
};

}  // namespace onnx_gpu::vulkan
