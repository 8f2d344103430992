// How tensors lie in device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/tensor.hpp"

namespace onnx_gpu {

// A bool is an i32 of 0 or 1, and a narrow integer is an i32 too.
enum class Element : std::uint8_t { f32, f16, i32, i64 };

const char* name_of(Element element);  // as in the shaders' names
std::size_t size_of(Element element);

// Plain is row-major. Packed turns [N, C, ...] into [N, C / 4, ..., 4], so that one load gets four
// channels, a "quad". The last quad is filled with finite numbers that mean nothing.
enum class Layout : std::uint8_t { plain, packed };

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t by) {
  return (count + by - 1) / by;
}
constexpr std::int64_t quads(std::int64_t channels) { return divide_up(channels, 4); }

// The row-major shape of the stored elements.
Shape stored_shape(const Shape& shape, Layout layout);

// Constants that are finite stay so in f16, or a mask's lowest float32 would be minus infinity.
double nearest_in_f16_range(double value);

std::vector<std::byte> to_storage(const Tensor& tensor, Element element, Layout layout);

Tensor from_storage(std::span<const std::byte> stored, const TensorType& kind, Element element,
                    Layout layout);

}  // namespace onnx_gpu
