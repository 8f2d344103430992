#include "ops/resize_taps.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace onnx_gpu {
namespace {

// In float32, as ONNX Runtime has it, since the rounding decides which pixel is nearest.
float source_coordinate(const std::string& transform, const ResizedAxis& axis, float x) {
  const auto source = static_cast<float>(axis.source);
  const auto result = static_cast<float>(axis.result);
  if (transform == "asymmetric") return x / axis.scale;
  if (transform == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  if (transform == "align_corners") return result == 1 ? 0 : x * (source - 1) / (result - 1);
  if (transform == "tf_crop_and_resize") {
    if (result == 1) return (axis.from + axis.to) / 2 * (source - 1);
    return (axis.from * (source - 1)) + (x * (axis.to - axis.from) * (source - 1) / (result - 1));
  }
  if (transform == "pytorch_half_pixel" && result == 1) return 0;
  const float centred = ((x + 0.5F) / axis.scale) - 0.5F;
  if (transform != "half_pixel_symmetric") return centred;
  return centred + (source / 2 * (1 - (result / (axis.scale * source))));
}

float nearest(const Resampling& how, const ResizedAxis& axis, float x) {
  if (how.rounding == "round_prefer_floor") return std::ceil(x - 0.5F);
  if (how.rounding == "round_prefer_ceil") return std::floor(x + 0.5F);
  // Opset 10 names no rounding, and goes up when it shrinks.
  const bool goes_up = how.rounding == "ceil" || (how.rounding.empty() && axis.scale < 1);
  return goes_up ? std::ceil(x) : std::floor(x);
}

// A triangle, or Keys's cubic.
float weight_at(const Resampling& how, float distance) {
  const float d = std::abs(distance);
  const float a = how.cubic_a;
  if (how.mode == "linear") return std::max(1 - d, 0.0F);
  if (d <= 1) return ((((a + 2) * d) - (a + 3)) * d * d) + 1;
  return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

std::int32_t within(const ResizedAxis& axis, float index) {
  return static_cast<std::int32_t>(
      std::clamp<double>(index, 0, static_cast<double>(axis.source - 1)));
}

void interpolate(const Resampling& how, const ResizedAxis& axis, float x, float squeeze,
                 std::span<Tap> taps) {
  float index = std::floor(x) + 1 - (static_cast<float>(taps.size()) / 2);
  float total = 0;
  for (Tap& tap : taps) {
    tap = {within(axis, index), weight_at(how, (index - x) * squeeze)};
    if (how.excludes_outside && static_cast<float>(tap.index) != index) tap.weight = 0;
    total += tap.weight;
    ++index;
  }
  for (Tap& tap : taps) tap.weight /= total;
}

}  // namespace

std::vector<Tap> taps_for(const Resampling& how, const ResizedAxis& axis) {
  const float squeeze = how.antialiases ? std::min(axis.scale, 1.0F) : 1;
  const float radius = how.mode == "linear" ? 1 : 2;
  const auto count =
      static_cast<std::size_t>(how.mode == "nearest" ? 1 : 2 * std::ceil(radius / squeeze));
  std::vector<Tap> taps(count * axis.result);
  for (std::int64_t i = 0; i < axis.result; ++i) {
    const std::span own(&taps[i * count], count);
    const float x = source_coordinate(how.transform, axis, static_cast<float>(i));
    const bool is_inside = x >= 0 && x <= static_cast<float>(axis.source - 1);
    if (how.transform == "tf_crop_and_resize" && !is_inside) {
      std::ranges::fill(own, Tap{-1, 0});
    } else if (count == 1) {
      own[0] = {within(axis, nearest(how, axis, x)), 1};
    } else {
      interpolate(how, axis, x, squeeze, own);
    }
  }
  return taps;
}

}  // namespace onnx_gpu
