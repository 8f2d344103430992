// Conv and ConvTranspose.
#include "ops/conv/convolution.hpp"
#include "ops/conv/filters.hpp"
#include "ops/elementwise.hpp"
#include "ops/op.hpp"

namespace onnx_gpu {
namespace {

void emit_direct(Planner& planner, const Convolution& conv, const Step& step,
                 const ConvTensors& tensors) {
  std::vector reads{tensors.residual, tensors.source};
  if (step.epilogue.affine != nullptr) {
    const Filters filters = filters_of(conv, step);
    reads.insert(reads.end(), {planner.weights(filters.weights), planner.weights(filters.bias)});
  } else {
    const std::vector<float> zeros(conv.groups * conv.result_channels);
    reads.insert(reads.end(),
                 {planner.read(step.input(1)),
                  step.has_input(2) ? planner.read(step.input(2)) : planner.weights(zeros)});
  }
  planner.dispatch_each(
      {planner.shader("conv_direct", planner.step_type()),
       words(constants_of(step.epilogue), conv.window.constants(), conv.is_transposed, conv.groups,
             conv.source_channels, conv.result_channels,
             conv.is_transposed && step.epilogue.affine == nullptr)},
      {{tensors.result}, reads}, step.output().count());
}

void lower_convolution(Planner& planner, const Step& step, const Convolution& conv,
                       bool has_fixed_weights) {
  PlanOptions options = planner.options();
  options.fp16 = planner.element(planner.step_type()) == Element::f16;
  options.conv = options.wanted(step.head(), planner.options().conv);
  std::string variant = choose_variant(conv, has_fixed_weights, options);
  // Its fractions would spoil sums that must be exact.
  if (step.head().origin == "ConvInteger" && variant.starts_with("winograd")) variant = "tiled";
  const Layout layout = variant == "direct" ? Layout::plain : Layout::packed;
  const Value* const residual = step.epilogue.residual;
  const Region source = planner.read(step.input(), layout);
  const ConvTensors tensors{source, residual == nullptr ? source : planner.read(*residual, layout),
                            planner.write(step.output(), layout)};
  planner.name_variant(variant);
  if (variant == "direct") return emit_direct(planner, conv, step, tensors);
  emit_packed(planner, variant, conv, filters_of(conv, step), step.epilogue, tensors);
}

Operation convolution(const Call& call) {
  call.require_one_type();
  const Value& x = call.input(0);
  const Value& weights = call.input(1);
  const std::int64_t groups = call.integer("group", 1);
  const bool is_transposed = call.node.op == "ConvTranspose";
  require(x.rank() >= 3 && weights.rank() == x.rank() && weights.count() > 0 && groups > 0 &&
              weights.shape[0] % groups == 0 &&
              x.shape[1] == (is_transposed ? weights.shape[0] : weights.shape[1] * groups),
          "weights of shape {} in {} groups don't fit an input of shape {}", weights.shape, groups,
          x.shape);
  const Shape kernel(weights.shape.begin() + 2, weights.shape.end());
  require(call.integers("kernel_shape", kernel) == kernel, "its kernel_shape isn't its weights'");
  const Convolution conv{window_of(call, kernel, is_transposed),
                         x.shape[0],
                         groups,
                         x.shape[1] / groups,
                         is_transposed ? weights.shape[1] : weights.shape[0] / groups,
                         is_transposed};
  TensorType kind{x.type, conv.window.result};
  kind.shape.insert(kind.shape.begin(), {conv.batch, groups * conv.result_channels});
  require(!call.has_input(2) || call.input(2).shape == Shape{kind.shape[1]},
          "its bias doesn't fit its {} channels", kind.shape[1]);

  const bool is_fixed = weights.constant && (!call.has_input(2) || call.input(2).constant);
  const std::int64_t visited = is_transposed ? x.count() : kind.count();
  return {.results = {kind},
          .lower = [=](Planner& planner,
                       const Step& step) { lower_convolution(planner, step, conv, is_fixed); },
          .flops = 2 * static_cast<double>(visited) *
                   static_cast<double>(weights.shape[1] * conv.window.taps()),
          .takes = is_fixed ? Takes::affine : Takes::residual,
          .is_disputed = conv.window.is_disputed};
}

}  // namespace

std::vector<Op> conv_ops() {
  return {{"Conv", convolution, Types::floats, 3, window_attributes({"group"}), {}, false},
          {"ConvTranspose",
           convolution,
           Types::floats,
           3,
           window_attributes({"group", "output_padding", "output_shape"}),
           {},
           false}};
}

}  // namespace onnx_gpu
