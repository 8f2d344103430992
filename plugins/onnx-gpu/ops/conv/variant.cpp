// The fixed rule that picks a convolution's kernel.
#include <algorithm>

#include "ops/conv/convolution.hpp"
#include "ops/split_sum.hpp"

namespace onnx_gpu {
namespace {

using vulkan::DeviceKind;

bool is_depthwise(const Convolution& conv) {
  const Slide& y = conv.window.y;
  constexpr std::int64_t most_rows = 64;  // which the shader unrolls
  return conv.source_channels == 1 && conv.result_channels == 1 && !conv.is_transposed &&
         (y.kernel * y.dilation) + (3 * y.stride) <= most_rows;
}

bool groups_fill_quads(const Convolution& conv) {
  return conv.groups == 1 || (conv.source_channels % 4 == 0 && conv.result_channels % 4 == 0);
}

// Packing pads the channels to a multiple of 4, which may take a tensor over the binding limit.
bool fits_packed(const Convolution& conv, const PlanOptions& options) {
  const auto fits = [&](std::int64_t channels, std::int64_t pixels) {
    const double numbers = static_cast<double>(conv.batch) * static_cast<double>(pixels) *
                           static_cast<double>(4 * quads(conv.groups * channels));
    return numbers * (options.fp16 ? 2 : 4) <= static_cast<double>(options.device.largest_binding);
  };
  return fits(conv.source_channels, conv.window.y.source * conv.window.x.source) &&
         fits(conv.result_channels, conv.pixels());
}

bool suits_winograd(const Convolution& conv, std::int64_t tile, const PlanOptions& options) {
  const auto is_plain = [](const Slide& slide) {
    return slide.kernel == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  const Convolution product = winograd_product(conv, tile);
  const std::int64_t channels = 4 * quads(std::max(conv.source_channels, conv.result_channels));
  const std::size_t bytes =
      product.groups * channels * std::max(product.batch * product.pixels(), channels) * 4;
  return conv.groups == 1 && !conv.is_transposed && is_plain(conv.window.y) &&
         is_plain(conv.window.x) && bytes <= options.device.largest_binding;
}

bool applies(const std::string& variant, const Convolution& conv, const PlanOptions& options) {
  if (variant == "depthwise") return is_depthwise(conv);
  if (variant == "winograd2") return suits_winograd(conv, 2, options);
  // Its larger factors would lose too much in fp16.
  if (variant == "winograd4") return !options.fp16 && suits_winograd(conv, 4, options);
  if (variant == "split") return conv.groups == 1 && split_convolution(conv).groups > 1;
  if (variant == "cooperative" && !(options.fp16 && options.device.matrix_unit)) return false;
  if (variant == "shared_fp16" && !(options.fp16 && options.device.has_fp16_arithmetic))
    return false;
  return variant == "direct" || (variant != "auto" && groups_fill_quads(conv));
}

// In multiply-adds for each pair of channels, with the lanes that a workgroup leaves idle.
std::int64_t cost_of(const Convolution& conv, const PlanOptions& options) {
  const std::int64_t width = options.tune_for == DeviceKind::software ? 16 : 64;
  return conv.groups * conv.window.taps() * divide_up(conv.pixels(), width) * width;
}

// The cheaper Winograd variant, if it saves enough to pay for its transforms.
std::string choose_winograd(const Convolution& conv, const PlanOptions& options) {
  std::string best;
  const std::int64_t fewest_channels = options.tune_for == DeviceKind::software ? 16 : 32;
  if (std::min(conv.source_channels, conv.result_channels) < fewest_channels) return best;
  std::int64_t to_beat = cost_of(conv, options) * 2 / 3;
  for (const std::int64_t tile : {2, 4}) {
    const std::string variant = "winograd" + std::to_string(tile);
    const std::int64_t cost = cost_of(winograd_product(conv, tile), options);
    if (cost < to_beat && applies(variant, conv, options)) {
      best = variant;
      to_beat = cost;
    }
  }
  return best;
}

}  // namespace

std::string choose_variant(const Convolution& conv, bool has_fixed_weights,
                           const PlanOptions& options) {
  if (!has_fixed_weights || conv.window.result.size() > 2 || !fits_packed(conv, options))
    return "direct";
  if (applies(options.conv, conv, options)) return options.conv;
  if (is_depthwise(conv)) return "depthwise";
  if (!groups_fill_quads(conv)) return "direct";
  if (std::string winograd = choose_winograd(conv, options); !winograd.empty()) return winograd;
  return options.tune_for == DeviceKind::discrete && conv.result_channels >= 32 ? "shared"
                                                                                : "tiled";
}

Convolution split_convolution(const Convolution& conv) {
  const bool fills_quads = conv.source_channels % 4 == 0 && conv.result_channels % 4 == 0;
  const std::int64_t results = conv.batch * conv.result_channels * conv.pixels();
  Convolution split = conv;
  split.groups = fills_quads ? split_parts(results, conv.source_channels / 4,
                                           divide_up(16, conv.window.taps()))
                             : 1;
  split.source_channels /= split.groups;
  return split;
}

Convolution winograd_product(const Convolution& conv, std::int64_t tile) {
  const std::int64_t tiles =
      divide_up(conv.window.y.result, tile) * divide_up(conv.window.x.result, tile);
  return {.window = {.x = {.source = tiles, .result = tiles}},
          .batch = conv.batch,
          .groups = (tile + 2) * (tile + 2),
          .source_channels = conv.source_channels,
          .result_channels = conv.result_channels};
}

}  // namespace onnx_gpu
