// Vulkan's loader is opened at run time, so that the plugin loads on a machine that lacks it.
#pragma once

#include <vulkan/vulkan_core.h>

// Every function that the plugin calls.
#define ONNX_GPU_VULKAN_FUNCTIONS(each)                                                            \
  each(vkAllocateCommandBuffers) each(vkAllocateDescriptorSets) each(vkBeginCommandBuffer) each(   \
      vkCmdBindDescriptorSets) each(vkCmdBindPipeline) each(vkCmdCopyBuffer) each(vkCmdDispatch)   \
      each(vkCmdPipelineBarrier) each(vkCmdPushConstants) each(vkCmdResetQueryPool)                \
          each(vkCmdWriteTimestamp) each(vkCreateCommandPool) each(vkCreateComputePipelines) each( \
              vkCreateDescriptorPool) each(vkCreateDescriptorSetLayout) each(vkCreateDevice)       \
              each(vkCreateFence) each(vkCreateInstance) each(vkCreatePipelineCache) each(         \
                  vkCreatePipelineLayout) each(vkCreateQueryPool) each(vkCreateShaderModule)       \
                  each(vkDestroyCommandPool) each(vkDestroyDescriptorPool) each(                   \
                      vkDestroyDescriptorSetLayout) each(vkDestroyDevice) each(vkDestroyFence)     \
                      each(vkDestroyInstance) each(vkDestroyPipeline) each(vkDestroyPipelineCache) \
                          each(vkDestroyPipelineLayout) each(vkDestroyQueryPool)                   \
                              each(vkDestroyShaderModule) each(vkEndCommandBuffer) each(           \
                                  vkEnumerateDeviceExtensionProperties)                            \
                                  each(vkEnumerateInstanceExtensionProperties) each(               \
                                      vkEnumerateInstanceVersion) each(vkEnumeratePhysicalDevices) \
                                      each(vkGetBufferDeviceAddress) each(vkGetDeviceProcAddr)     \
                                          each(vkGetDeviceQueue) each(vkGetInstanceProcAddr) each( \
                                              vkGetPhysicalDeviceFeatures2)                        \
                                              each(vkGetPhysicalDeviceMemoryProperties) each(      \
                                                  vkGetPhysicalDeviceProperties)                   \
                                                  each(vkGetPhysicalDeviceProperties2) each(       \
                                                      vkGetPhysicalDeviceQueueFamilyProperties)    \
                                                      each(vkGetPipelineCacheData)                 \
                                                          each(vkGetQueryPoolResults)              \
                                                              each(vkQueueSubmit)                  \
                                                                  each(vkResetFences)              \
                                                                      each(vkUpdateDescriptorSets) \
                                                                          each(vkWaitForFences)

namespace onnx_gpu {

// Each is a pointer under the function's own name, and null until open_loader() has succeeded.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define ONNX_GPU_DECLARE(name) inline PFN_##name name = nullptr;
ONNX_GPU_VULKAN_FUNCTIONS(ONNX_GPU_DECLARE)  // NOLINT(readability-identifier-naming)
#undef ONNX_GPU_DECLARE

namespace vulkan {

// False if the machine has no loader for Vulkan 1.2.
bool open_loader();

}  // namespace vulkan
}  // namespace onnx_gpu
