// Dispatches of the shaders that include packed.glsl.
#include <algorithm>

#include "ops/conv/convolution.hpp"
#include "ops/conv/filters.hpp"
#include "ops/elementwise.hpp"
#include "ops/split_sum.hpp"

namespace onnx_gpu {
namespace {

using vulkan::DeviceKind;

// As packed.glsl's KIND.
int kind_of(const Convolution& conv) {
  const auto is_pointwise = [](const Slide& slide) {
    return slide.kernel == 1 && slide.stride == 1 && slide.before == 0 &&
           slide.source == slide.result;
  };
  if (is_pointwise(conv.window.y) && is_pointwise(conv.window.x)) return 1;
  return conv.is_transposed ? 2 : 0;
}

struct Launch {
  const char* shader;
  std::int64_t group_size;
  std::int64_t tile;  // the shader's constant 1
  std::int64_t groups;
  Region weights;
  int kind = 0;
  Words constants;  // after the shared ones
};

class Emitter {
 public:
  Emitter(Planner& planner, const Convolution& conv) : planner_(planner), conv_(conv) {}

  void tiled(const Filters& filters, const Epilogue& epilogue, const ConvTensors& tensors) const {
    // On a CPU, 8 quads of 2 pixels is the most whose code still fits the decoded-instruction
    // cache.
    const std::int64_t most_quads = is_software() ? 8 : 2;
    const std::int64_t tiles = divide_up(result_quads(), most_quads);
    const std::int64_t tile = divide_up(result_quads(), tiles);
    const std::int64_t width = is_software() ? 8 : 64;
    std::int64_t pixels = is_software() ? 2 : 4;
    // A GPU needs many workgroups more than it needs large tiles.
    const std::int64_t enough = is_software() ? 1 : 256;
    const auto groups = [&] {
      return images() * tiles * divide_up(conv_.pixels(), width * pixels);
    };
    while (pixels > 1 && (groups() < enough || conv_.pixels() <= width * pixels / 2)) pixels /= 2;
    const std::int64_t lanes = std::min<std::int64_t>(conv_.source_channels, 4);
    launch({"conv_tiled", width, tile, groups(),
            planner_.weights(pack_tiles(conv_, filters, tile, lanes)), kind_of(conv_),
            words(pixels, lanes)},
           epilogue, tensors);
  }

  void shared(const char* shader, const Filters& filters, const Epilogue& epilogue,
              const ConvTensors& tensors) const {
    const std::int64_t tile = divide_up(result_quads(), 8) % 2 == 0 ? 16 : 8;
    launch({shader, 128, tile,
            images() * divide_up(result_quads(), tile) * divide_up(conv_.pixels(), 64),
            planner_.weights(pack_tiles(conv_, filters, tile, 4)), kind_of(conv_)},
           epilogue, tensors);
  }

  void cooperative(const vulkan::MatrixUnit& unit, const Filters& filters, const Epilogue& epilogue,
                   const ConvTensors& tensors) const {
    constexpr std::int64_t tile = 16;
    const Words unused(48 - 18);  // the constants between packed.glsl's and cooperative.glsl's
    launch({"conv_cooperative", unit.group_size(), tile,
            images() * divide_up(result_quads(), tile) * divide_up(conv_.pixels(), 64),
            planner_.weights(pack_tiles(conv_, filters, tile, 4)), kind_of(conv_),
            words(unused, unit.m, unit.n, unit.k)},
           epilogue, tensors);
  }

  void split(const Filters& filters, const Epilogue& epilogue, const ConvTensors& tensors) const {
    const Convolution parts = split_convolution(conv_);
    const std::int64_t image = conv_.result_channels * conv_.pixels();
    const Region sums = planner_.write(
        planner_.temporary({planner_.step_type(), {conv_.batch, parts.groups, image}}));
    emit_packed(planner_, inner_variant(), parts, split_filters(parts, filters), {},
                {tensors.source, tensors.source, sums});
    emit_split_sum(planner_,
                   {sums, conv_.batch, parts.groups, image, tensors.residual, tensors.result},
                   epilogue);
  }

  void depthwise(const Filters& filters, const Epilogue& epilogue,
                 const ConvTensors& tensors) const {
    const std::int64_t rows = std::min<std::int64_t>(conv_.window.y.result, 4);
    const std::int64_t strips = conv_.window.x.result * divide_up(conv_.window.y.result, rows);
    // To the shader it is one group that has all the channels.
    const Convolution whole{conv_.window, conv_.batch, 1, conv_.groups, conv_.groups};
    Emitter(planner_, whole)
        .launch(by_planes("conv_depthwise", rows, quads(conv_.groups), strips,
                          planner_.weights(pack_depthwise(conv_, filters))),
                epilogue, tensors);
  }

  void winograd(std::int64_t tile, const Filters& filters, const Epilogue& epilogue,
                const ConvTensors& tensors) const {
    const Convolution product = winograd_product(conv_, tile);
    const auto between = [&](std::int64_t channels) {
      const Shape shape{product.batch * product.groups, channels, product.pixels()};
      return planner_.write(planner_.temporary({planner_.step_type(), shape}), Layout::packed);
    };
    const Region before = between(conv_.source_channels);
    const Region after = between(conv_.result_channels);
    std::vector<float> bias = filters.bias;
    bias.resize(4 * result_quads());
    const Region weights = planner_.weights(bias);

    launch(
        by_planes("winograd_source", tile, quads(conv_.source_channels), product.pixels(), weights),
        {}, {tensors.source, tensors.source, before});
    emit_packed(planner_, inner_variant(), product, winograd_filters(conv_, filters, tile), {},
                {before, before, after});
    launch(by_planes("winograd_result", tile, result_quads(), product.pixels(), weights), epilogue,
           {after, tensors.residual, tensors.result});
  }

 private:
  [[nodiscard]] bool is_software() const { return planner_.tunes_for(DeviceKind::software); }
  // For the convolution that a Winograd or a split one has inside it.
  [[nodiscard]] const char* inner_variant() const {
    return planner_.tunes_for(DeviceKind::discrete) ? "shared" : "tiled";
  }
  [[nodiscard]] std::int64_t images() const { return conv_.batch * conv_.groups; }
  [[nodiscard]] std::int64_t result_quads() const { return quads(conv_.result_channels); }

  // For a shader whose workgroups each stay within one quad's `invocations`.
  [[nodiscard]] Launch by_planes(const char* shader, std::int64_t tile, std::int64_t planes,
                                 std::int64_t invocations, Region weights) const {
    const std::int64_t width = is_software() ? 8 : 64;
    return {shader, width, tile, conv_.batch * planes * divide_up(invocations, width), weights};
  }

  void launch(const Launch& what, const Epilogue& epilogue, const ConvTensors& tensors) const {
    const Slide& y = conv_.window.y;
    const Slide& x = conv_.window.x;
    planner_.dispatch(
        {{planner_.shader(what.shader, planner_.step_type(), true),
          words(what.group_size, what.tile, constants_of(epilogue), y.kernel, x.kernel, y.stride,
                x.stride, y.dilation, x.dilation, what.kind, what.constants)},
         {{tensors.result},
          {tensors.residual, tensors.source},
          {what.weights},
          words(x.source, y.source, x.result, y.result, x.before, y.before, images(), conv_.groups,
                quads(conv_.source_channels), result_quads())},
         what.groups});
  }

  Planner& planner_;
  const Convolution& conv_;
};

}  // namespace

void emit_packed(Planner& planner, const std::string& variant, const Convolution& conv,
                 const Filters& filters, const Epilogue& epilogue, const ConvTensors& tensors) {
  const Emitter emitter(planner, conv);
  if (variant == "tiled") return emitter.tiled(filters, epilogue, tensors);
  if (variant == "shared") return emitter.shared("conv_shared", filters, epilogue, tensors);
  if (variant == "shared_fp16")
    return emitter.shared("conv_shared_fp16", filters, epilogue, tensors);
  if (variant == "split") return emitter.split(filters, epilogue, tensors);
  if (const auto& unit = planner.options().device.matrix_unit; unit && variant == "cooperative")
    return emitter.cooperative(*unit, filters, epilogue, tensors);
  if (variant == "depthwise") return emitter.depthwise(filters, epilogue, tensors);
  emitter.winograd(variant == "winograd2" ? 2 : 4, filters, epilogue, tensors);
}

}  // namespace onnx_gpu
