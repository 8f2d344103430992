// A convolution's weights, in the order that each kernel reads them.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/conv/convolution.hpp"

namespace onnx_gpu {

// From the step's constant inputs, with its BatchNormalization folded in.
Filters filters_of(const Convolution& conv, const Step& step);

// For each group and tile of result quads: their bias, and then [tap, source quad, result quad,
// source lane, result lane], with `lanes` source lanes.
std::vector<float> pack_tiles(const Convolution& conv, const Filters& filters,
                              std::int64_t tile_quads, std::int64_t lanes);

// For each quad of channels: its bias, and then its weights for each tap.
std::vector<float> pack_depthwise(const Convolution& conv, const Filters& filters);

// Those of winograd_product(conv, tile), without a bias.
Filters winograd_filters(const Convolution& conv, const Filters& filters, std::int64_t tile);

// For `split`, which split_convolution has made. Its first group has the bias.
Filters split_filters(const Convolution& split, const Filters& whole);

}  // namespace onnx_gpu
