#include "plan/storage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace onnx_gpu {
namespace {

DataType type_of(Element element) {
  constexpr std::array types{DataType::float32, DataType::float16, DataType::int32,
                             DataType::int64};
  return types.at(static_cast<std::size_t>(element));
}

Tensor to_half(const Tensor& tensor) {
  Tensor half({DataType::float16, tensor.shape});
  for (std::int64_t i = 0, end = tensor.count(); i < end; ++i) {
    half.set(i, nearest_in_f16_range(tensor.real(i)));
  }
  return half;
}

// Calls `pair` with each element's plain and packed index.
template <class Pair>
void for_each_packed(const Shape& shape, Pair pair) {
  const std::int64_t pixels = element_count(std::span(shape).subspan(2));
  std::int64_t plain = 0;
  for (std::int64_t image = 0; image < shape[0]; ++image) {
    for (std::int64_t channel = 0; channel < shape[1]; ++channel) {
      const std::int64_t plane = (image * quads(shape[1])) + (channel / 4);
      for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
        pair(plain++, (((plane * pixels) + pixel) * 4) + (channel % 4));
      }
    }
  }
}

}  // namespace

const char* name_of(Element element) {
  constexpr std::array names{"f32", "f16", "i32", "i64"};
  return names.at(static_cast<std::size_t>(element));
}

std::size_t size_of(Element element) { return size_of(type_of(element)); }

double nearest_in_f16_range(double value) {
  constexpr double largest = 65504;
  return std::isfinite(value) ? std::clamp(value, -largest, largest) : value;
}

Shape stored_shape(const Shape& shape, Layout layout) {
  if (layout == Layout::plain) return shape;
  Shape packed = shape;
  packed.at(1) = quads(shape[1]);
  packed.push_back(4);
  return packed;
}

std::vector<std::byte> to_storage(const Tensor& tensor, Element element, Layout layout) {
  Tensor typed = element == Element::f16 ? to_half(tensor) : tensor.cast(type_of(element));
  if (layout == Layout::plain) return std::move(typed.data);
  const std::size_t size = size_of(element);
  std::vector<std::byte> stored(element_count(stored_shape(tensor.shape, layout)) * size);
  for_each_packed(tensor.shape, [&](std::int64_t plain, std::int64_t packed) {
    std::memcpy(&stored[packed * size], &typed.data[plain * size], size);
  });
  return stored;
}

Tensor from_storage(std::span<const std::byte> stored, const TensorType& kind, Element element,
                    Layout layout) {
  Tensor typed({type_of(element), kind.shape});
  if (layout == Layout::plain) {
    std::ranges::copy(stored, typed.data.begin());
  } else {
    const std::size_t size = size_of(element);
    for_each_packed(kind.shape, [&](std::int64_t plain, std::int64_t packed) {
      std::memcpy(&typed.data[plain * size], &stored[packed * size], size);
    });
  }
  if (typed.type != kind.type) return typed.cast(kind.type);
  return typed;
}

}  // namespace onnx_gpu
