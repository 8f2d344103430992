// A convolution, and the kernels that can run it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ops/window.hpp"

namespace onnx_gpu {

struct Convolution {
  Window window;
  std::int64_t batch = 1;
  std::int64_t groups = 1;
  // In each group.
  std::int64_t source_channels = 0;
  std::int64_t result_channels = 0;
  bool is_transposed = false;

  [[nodiscard]] std::int64_t pixels() const { return window.y.result * window.x.result; }
};

// [group, result channel, source channel, tap], and a bias for each group's result channels.
struct Filters {
  std::vector<float> weights;
  std::vector<float> bias;
};

// One of the values of the parameter `conv`. It depends only on the options, the device's
// description and the shapes.
std::string choose_variant(const Convolution& conv, bool has_fixed_weights,
                           const PlanOptions& options);

// For Winograd's F(tile x tile, 3 x 3): the pointwise convolution that lies between its transforms,
// with a group for each point of a transformed tile, and a pixel for each tile.
Convolution winograd_product(const Convolution& conv, std::int64_t tile);

// For a split reduction: the convolution with a group for each part of the source's channels. It
// has one group if it isn't worth splitting.
Convolution split_convolution(const Convolution& conv);

// What a kernel reads and writes. Without a residual, that region is any other.
struct ConvTensors {
  Region source;
  Region residual;
  Region result;
};

// The variants other than "direct".
void emit_packed(Planner& planner, const std::string& variant, const Convolution& conv,
                 const Filters& filters, const Epilogue& epilogue, const ConvTensors& tensors);

}  // namespace onnx_gpu
