// Ownership of Vulkan's handles, and its failures as exceptions.
#pragma once

#include <memory>
#include <type_traits>

#include "vulkan/loader.hpp"

namespace onnx_gpu::vulkan {

// Throws harness::Error unless `result` is a success. `action` completes "Vulkan can't ...".
void check(VkResult result, const char* action);

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Makes an object with one of Vulkan's create functions, to be ended by the matching `destroy`.
template <class Handle, class Info>
Owned<Handle> create(VkDevice device,
                     VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                     const Info& info, const char* action) {
  Handle handle = VK_NULL_HANDLE;
  check(make(device, &info, nullptr, &handle), action);
  return {handle, [device, destroy](Handle made) { destroy(device, made, nullptr); }};
}

}  // namespace onnx_gpu::vulkan
