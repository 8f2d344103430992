// Preloaded in front of the Vulkan loader, it commits the fault that VULKAN_FAULT names.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstdlib>
#include <string_view>

namespace {

bool is_planted(std::string_view fault) {
  const char* const planted = std::getenv("VULKAN_FAULT");
  return planted != nullptr && planted == fault;
}

template <class Function>
Function* real(Function*, const char* name) {
  return reinterpret_cast<Function*>(
      ::dlsym(::dlopen("libvulkan.so.1", RTLD_LAZY | RTLD_NOLOAD), name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  static int submitted = 0;
  if (is_planted("lost device") && ++submitted > 2) return VK_ERROR_DEVICE_LOST;
  return real(vkQueueSubmit, "vkQueueSubmit")(queue, count, work, fence);
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  if (is_planted("short dispatch") && x == 3) --x;
  real(vkCmdDispatch, "vkCmdDispatch")(commands, x, y, z);
}

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                          VkPipelineStageFlags to, VkDependencyFlags flags, uint32_t count,
                          const VkMemoryBarrier* memory, uint32_t, const VkBufferMemoryBarrier*,
                          uint32_t, const VkImageMemoryBarrier*) {
  VkMemoryBarrier barrier = *memory;
  if (is_planted("weak barriers")) barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
  real(vkCmdPipelineBarrier, "vkCmdPipelineBarrier")(commands, from, to, flags, count, &barrier, 0,
                                                     nullptr, 0, nullptr);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
