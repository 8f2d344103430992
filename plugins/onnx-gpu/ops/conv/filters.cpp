#include "ops/conv/filters.hpp"

#include <array>
#include <numeric>
#include <span>

#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

using Row = std::array<double, 3>;

// Lavin and Gray's G, for tiles of 2 and of 4.
constexpr std::array<Row, 4> small_transform{
    {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}};
constexpr std::array<Row, 6> large_transform{{{1.0 / 4, 0, 0},
                                              {-1.0 / 6, -1.0 / 6, -1.0 / 6},
                                              {-1.0 / 6, 1.0 / 6, -1.0 / 6},
                                              {1.0 / 24, 1.0 / 12, 1.0 / 6},
                                              {1.0 / 24, -1.0 / 12, 1.0 / 6},
                                              {0, 0, 1}}};

// ConvTranspose has the source channel before the result channel.
std::vector<float> swap_channels(const Convolution& conv, const Tensor& weights) {
  const std::int64_t taps = conv.window.taps();
  const std::int64_t row = conv.result_channels * taps;
  Tensor swapped(static_cast<const TensorType&>(weights));
  copy_on_host(dense_walk({conv.groups, conv.result_channels, conv.source_channels, taps},
                          {{conv.source_channels * row, taps, row, 1}}),
               weights, swapped);
  return swapped.floats();
}

}  // namespace

Filters filters_of(const Convolution& conv, const Step& step) {
  const Tensor& weights = *step.input(1).constant;
  Filters filters{conv.is_transposed ? swap_channels(conv, weights) : weights.floats(),
                  step.has_input(2) ? step.input(2).constant->floats()
                                    : std::vector<float>(conv.groups * conv.result_channels)};
  if (const Affine* const affine = step.epilogue.affine) {
    const std::size_t size = conv.source_channels * conv.window.taps();
    for (std::size_t channel = 0; channel < filters.bias.size(); ++channel) {
      const float scale = affine->scale[channel];
      for (float& weight : std::span(filters.weights).subspan(channel * size, size))
        weight *= scale;
      filters.bias[channel] = (filters.bias[channel] * scale) + affine->shift[channel];
    }
  }
  return filters;
}

std::vector<float> pack_tiles(const Convolution& conv, const Filters& filters,
                              std::int64_t tile_quads, std::int64_t lanes) {
  const std::int64_t taps = conv.window.taps();
  const std::int64_t width = 4 * tile_quads;
  const std::int64_t tiles = divide_up(conv.result_channels, width);
  const std::int64_t tap_size = quads(conv.source_channels) * lanes * width;
  const std::int64_t tile_size = width + (taps * tap_size);
  std::vector<float> packed(conv.groups * tiles * tile_size);
  const float* weight = filters.weights.data();
  for (std::int64_t i = 0; i < std::ssize(filters.bias); ++i) {
    const std::int64_t channel = i % conv.result_channels;
    float* const tile =
        &packed[((i / conv.result_channels * tiles) + (channel / width)) * tile_size];
    tile[channel % width] = filters.bias[i];
    float* const own = tile + width + (channel % width / 4 * lanes * 4) + (channel % 4);
    for (std::int64_t source = 0; source < conv.source_channels; ++source) {
      float* const first = own + (source / 4 * lanes * width) + (source % 4 * 4);
      for (std::int64_t tap = 0; tap < taps; ++tap) first[tap * tap_size] = *weight++;
    }
  }
  return packed;
}

std::vector<float> pack_depthwise(const Convolution& conv, const Filters& filters) {
  const std::int64_t taps = conv.window.taps();
  std::vector<float> packed(quads(conv.groups) * (1 + taps) * 4);
  for (std::int64_t channel = 0; channel < conv.groups; ++channel) {
    float* const own = &packed[(channel / 4 * (1 + taps) * 4) + (channel % 4)];
    *own = filters.bias[channel];
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      own[(1 + tap) * 4] = filters.weights[(channel * taps) + tap];
    }
  }
  return packed;
}

Filters split_filters(const Convolution& split, const Filters& whole) {
  const std::int64_t part = split.source_channels * split.window.taps();
  Filters filters{{}, whole.bias};
  filters.bias.resize(split.groups * split.result_channels);
  for (std::int64_t group = 0; group < split.groups; ++group) {
    for (std::int64_t channel = 0; channel < split.result_channels; ++channel) {
      const auto first = whole.weights.begin() + (((channel * split.groups) + group) * part);
      filters.weights.insert(filters.weights.end(), first, first + part);
    }
  }
  return filters;
}

Filters winograd_filters(const Convolution& conv, const Filters& filters, std::int64_t tile) {
  const auto rows =
      tile == 2 ? std::span<const Row>(small_transform) : std::span<const Row>(large_transform);
  const std::size_t points = rows.size() * rows.size();
  const std::size_t kernels = conv.result_channels * conv.source_channels;
  Filters result{std::vector<float>(points * kernels),
                 std::vector<float>(points * conv.result_channels)};
  float* to = result.weights.data();
  for (const Row& down : rows) {
    for (const Row& across : rows) {
      std::array<float, 9> factors{};
      for (std::size_t tap = 0; tap < 9; ++tap) {
        factors.at(tap) = static_cast<float>(down.at(tap / 3) * across.at(tap % 3));
      }
      for (auto from = filters.weights.begin(); from != filters.weights.end(); from += 9) {
        *to++ = std::inner_product(factors.begin(), factors.end(), from, 0.0F);
      }
    }
  }
  return result;
}

}  // namespace onnx_gpu
