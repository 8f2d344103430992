// Vulkan's two-call way of listing things.
#pragma once

#include <cstdint>
#include <vector>

namespace onnx_gpu::vulkan {

template <class Item, class List>
std::vector<Item> listed(List list, const Item& blank = {}) {
  std::uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Item> items(count, blank);
  list(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace onnx_gpu::vulkan
