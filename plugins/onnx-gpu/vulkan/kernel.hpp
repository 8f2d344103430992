// What a shader is given, apart from any device.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace onnx_gpu::vulkan {

using Words = std::vector<std::uint32_t>;

// Adds integers, bools, enums, floats and other Words, each number as 32 bits.
template <class... Items>
void append(Words& to, const Items&... items) {
  const auto add = [&]<class Item>(const Item& item) {
    if constexpr (std::is_same_v<Item, Words>) {
      to.insert(to.end(), item.begin(), item.end());
    } else if constexpr (std::is_floating_point_v<Item>) {
      to.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(item)));
    } else {
      to.push_back(static_cast<std::uint32_t>(item));
    }
  };
  (add(items), ...);
}

template <class... Items>
Words words(const Items&... items) {
  Words all;
  append(all, items...);
  return all;
}

// A compiled shader, and the values of its specialization constants in the order of their ids.
struct Kernel {
  std::string shader;
  Words constants;

  auto operator<=>(const Kernel&) const = default;
};

template <class Memory>
struct Operands {
  // The bindings, in this order.
  std::vector<Memory> writes;
  std::vector<Memory> reads;
  // The push constants: the address of each of these, which the shader only reads, and then the
  // arguments.
  std::vector<Memory> addressed;
  Words arguments;
};

}  // namespace onnx_gpu::vulkan
