#include "vulkan/commands.hpp"

#include <algorithm>
#include <limits>

namespace onnx_gpu::vulkan {
namespace {

constexpr std::uint32_t most_bindings = 6;
constexpr std::int64_t most_groups = 65535;  // along one dimension, on any device
constexpr VkPipelineStageFlags stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags writing = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags reading = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

bool overlap(std::span<const Span> these, std::span<const Span> those) {
  return std::ranges::find_first_of(these, those, [](const Span& a, const Span& b) {
           return a.buffer == b.buffer && a.offset < b.offset + b.range &&
                  b.offset < a.offset + a.range;
         }) != these.end();
}

void make_visible(VkCommandBuffer commands, VkPipelineStageFlags to, VkAccessFlags access) {
  const VkMemoryBarrier memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = writing, .dstAccessMask = access};
  vkCmdPipelineBarrier(commands, stages, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace

Commands::Commands(const Device& device, std::size_t dispatches, std::size_t marks)
    : device_(device) {
  VkDevice handle = device.handle();
  pool_ = create(handle, vkCreateCommandPool, vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                  .queueFamilyIndex = device.queue_family()},
                 "create a command pool");
  const auto sets = static_cast<std::uint32_t>(std::max<std::size_t>(dispatches, 1));
  const VkDescriptorPoolSize buffers{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets * most_bindings};
  descriptors_ = create(handle, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                         .maxSets = sets,
                         .poolSizeCount = 1,
                         .pPoolSizes = &buffers},
                        "create a descriptor pool");
  finished_ = create(handle, vkCreateFence, vkDestroyFence,
                     {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence");

  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool_.get(),
                                        .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(handle, &one, &commands_), "allocate a command buffer");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin), "begin a command buffer");
  if (marks > 0 && device.timestamp_bits() > 0) {
    const auto count = static_cast<std::uint32_t>(marks);
    timestamps_ = create(handle, vkCreateQueryPool, vkDestroyQueryPool,
                         {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                          .queryType = VK_QUERY_TYPE_TIMESTAMP,
                          .queryCount = count},
                         "create timestamps");
    vkCmdResetQueryPool(commands_, timestamps_.get(), 0, count);
  }
  barrier();  // against earlier submissions
}

void Commands::barrier() {
  make_visible(commands_, stages, reading | writing);
  written_.clear();
  read_.clear();
}

void Commands::order(std::span<const Span> writes, std::span<const Span> reads) {
  // The limit keeps the search short.
  if (written_.size() > 64 || overlap(reads, written_) || overlap(writes, written_) ||
      overlap(writes, read_)) {
    barrier();
  }
  written_.insert(written_.end(), writes.begin(), writes.end());
  read_.insert(read_.end(), reads.begin(), reads.end());
}

void Commands::copy(Span from, Span to) {
  order({&to, 1}, {&from, 1});
  const VkBufferCopy region{from.offset, to.offset, from.range};
  vkCmdCopyBuffer(commands_, from.buffer, to.buffer, 1, &region);
}

void Commands::dispatch(const Pipeline& pipeline, const Operands<Span>& operands,
                        std::int64_t groups) {
  VkDescriptorSetLayout layout = pipeline.bindings.get();
  const VkDescriptorSetAllocateInfo one{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = descriptors_.get(),
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device_.handle(), &one, &set), "allocate a descriptor set");
  std::vector<VkWriteDescriptorSet> bindings;
  for (const std::span<const Span> spans :
       {std::span(operands.writes), std::span(operands.reads)}) {
    for (const Span& span : spans) {
      bindings.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                          .dstSet = set,
                          .dstBinding = static_cast<std::uint32_t>(bindings.size()),
                          .descriptorCount = 1,
                          .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                          .pBufferInfo = &span});
    }
  }
  vkUpdateDescriptorSets(device_.handle(), static_cast<std::uint32_t>(bindings.size()),
                         bindings.data(), 0, nullptr);

  std::vector<Span> reads = operands.reads;
  Words arguments;
  for (const Span& span : operands.addressed) {
    const VkBufferDeviceAddressInfo of{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = span.buffer};
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device_.handle(), &of) + span.offset;
    append(arguments, address, address >> 32U);
    reads.push_back(span);
  }
  append(arguments, operands.arguments);

  order(operands.writes, reads);
  vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
  vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0, 1,
                          &set, 0, nullptr);
  if (!arguments.empty()) {
    vkCmdPushConstants(commands_, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       static_cast<std::uint32_t>(std::span(arguments).size_bytes()),
                       arguments.data());
  }
  const std::int64_t rows = (groups + most_groups - 1) / most_groups;
  vkCmdDispatch(commands_, static_cast<std::uint32_t>((groups + rows - 1) / rows),
                static_cast<std::uint32_t>(rows), 1);
}

void Commands::mark() {
  if (!timestamps_) return;
  vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), marks_++);
  barrier();
}

void Commands::run() {
  if (recording_) {
    make_visible(commands_, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    check(vkEndCommandBuffer(commands_), "record a command buffer");
    recording_ = false;
  }
  VkFence fence = finished_.get();
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  check(vkQueueSubmit(device_.queue(), 1, &work, fence), "submit work");
  check(vkWaitForFences(device_.handle(), 1, &fence, VK_TRUE,
                        std::numeric_limits<std::uint64_t>::max()),
        "finish its work");
  check(vkResetFences(device_.handle(), 1, &fence), "reset a fence");
}

std::vector<Seconds> Commands::intervals() const {
  if (marks_ == 0) return {};
  std::vector<std::uint64_t> ticks(marks_);
  check(vkGetQueryPoolResults(device_.handle(), timestamps_.get(), 0, marks_,
                              std::span(ticks).size_bytes(), ticks.data(), sizeof ticks[0],
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read its timestamps");
  const std::uint64_t valid = ~std::uint64_t{0} >> (64 - device_.timestamp_bits());
  const std::chrono::duration<double, std::nano> tick(device_.properties().limits.timestampPeriod);
  std::vector<Seconds> times;
  for (std::size_t i = 1; i < ticks.size(); ++i) {
    times.emplace_back(tick * static_cast<double>((ticks[i] - ticks[i - 1]) & valid));
  }
  return times;
}

}  // namespace onnx_gpu::vulkan
