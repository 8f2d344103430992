// Softmax, and layer, RMS and batch normalization.
#include <algorithm>
#include <cmath>

#include "ops/elementwise.hpp"
#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// For a shader that includes glsl/team.glsl.
void dispatch_rows(Planner& planner, vulkan::Kernel kernel, Operands operands, std::int64_t rows,
                   std::int64_t length, std::int64_t inner) {
  constexpr std::int64_t group_size = 64;
  // Barriers are costly on a CPU, and rows that interleave are read best by neighbours.
  const bool alone = planner.tunes_for(vulkan::DeviceKind::software) || inner > 1;
  const std::int64_t team = length > (alone ? 1024 : 32) ? group_size : 1;
  kernel.constants = words(rows, team, length, inner, kernel.constants);
  planner.dispatch({std::move(kernel), std::move(operands), divide_up(rows * team, group_size)});
}

Operation softmax(const Call& call) {
  const Value* const x = &call.input();
  const bool flattens = call.opset < 13;
  const std::int64_t axis = resolve_axis(call.integer("axis", flattens ? 1 : -1), x->rank());
  const std::int64_t length = flattens ? count_from(x->shape, axis) : x->shape[axis];
  const std::int64_t inner = flattens ? 1 : count_from(x->shape, axis + 1);
  return {.results = {*x},
          .lower =
              [=](Planner& planner, const Step& step) {
                dispatch_rows(planner, {planner.shader("softmax", x->type)},
                              {{planner.write(step.output())}, {planner.read(*x)}},
                              x->count() / length, length, inner);
              },
          .axis = axis};
}

// A scale or bias as one row, or as all the rows if they differ.
const Value& spread(Planner& planner, const Value& factor, const Shape& shape, std::int64_t axis) {
  Shape needed = shape;
  const Shape strides = broadcast_strides(factor.shape, shape);
  if (std::count(strides.begin(), strides.begin() + axis, 0) == axis) {
    std::fill_n(needed.begin(), axis, 1);
  }
  const Value& result = planner.temporary({factor.type, needed});
  take(planner, dense_walk(needed, {strides}), factor, result, Layout::plain);
  return result;
}

Operation layer_normalization(const Call& call) {
  call.require_one_type();
  const Value* const x = &call.input();
  const std::int64_t axis = resolve_axis(call.integer("axis", -1), x->rank());
  const std::int64_t length = count_from(x->shape, axis);
  broadcast_strides(call.input(1).shape, x->shape);
  const bool centers = call.node.op == "LayerNormalization";
  if (x->type == DataType::float16 && call.node.outputs.size() > 1)
    throw Unsupported("of float16 that gives its statistics");
  TensorType statistic = *x;
  std::fill(statistic.shape.begin() + axis, statistic.shape.end(), 1);
  const auto lower = [=, epsilon = call.real("epsilon", 1e-5F)](Planner& planner,
                                                                const Step& step) {
    const Value& zero =
        planner.constant(Tensor({x->type, Shape(x->shape.begin() + axis, x->shape.end())}));
    const Value& scale = spread(planner, step.input(1), x->shape, axis);
    const Value& bias = spread(planner, step.has_input(2) ? step.input(2) : zero, x->shape, axis);
    const auto step_of = [&](const Value& factor) { return factor.count() == length ? 0 : length; };
    Operands operands{.reads = {planner.read(*x), planner.read(scale), planner.read(bias)}};
    for (const Value* output : step.outputs) operands.writes.push_back(planner.write(*output));
    operands.writes.resize(3, Region(operands.writes[0]));
    dispatch_rows(planner,
                  {planner.shader("layer_norm", x->type),
                   words(epsilon, step_of(scale), step_of(bias), centers)},
                  operands, statistic.count(), length, 1);
  };
  if (!centers) return {.results = {*x}, .lower = lower, .axis = axis};
  return {.results = {*x, statistic, statistic}, .lower = lower, .axis = axis};
}

std::optional<Affine> affine_of(const Call& call, float epsilon) {
  const auto is_constant = [](const Value* value) { return value->constant != nullptr; };
  if (!std::all_of(call.inputs.begin() + 1, call.inputs.end(), is_constant)) return std::nullopt;
  Affine affine;
  for (std::int64_t c = 0; c < call.input(1).count(); ++c) {
    const double scale = call.fixed(1).real(c) / std::sqrt(call.fixed(4).real(c) + epsilon);
    affine.scale.push_back(static_cast<float>(scale));
    affine.shift.push_back(
        static_cast<float>(call.fixed(2).real(c) - (call.fixed(3).real(c) * scale)));
  }
  return affine;
}

// The scale and the shift, from statistics that are known only at run time.
std::pair<const Value*, const Value*> emit_affine(Planner& planner, const Step& step,
                                                  float epsilon) {
  const auto combined = [&](Combine how, const Value& a, const Value& b, Activation after = {}) {
    const Value& result = planner.temporary(a);
    emit(planner, how, {&a, &b}, result, after);
    return &result;
  };
  const Value* deviation =
      combined(Combine::add, step.input(4),
               planner.constant(Tensor::of(std::vector{epsilon}).cast(step.input(4).type)),
               {Activation::Function::sqrt});
  const Value* scale = combined(Combine::div, step.input(1), *deviation);
  return {scale,
          combined(Combine::sub, step.input(2), *combined(Combine::mul, step.input(3), *scale))};
}

Operation batch_normalization(const Call& call) {
  call.require_one_type(1);
  const Value* const x = &call.input();
  if (call.node.outputs.size() > 1) throw Unsupported("in training mode");
  const std::int64_t channels = x->rank() > 1 ? x->shape[1] : 1;
  for (std::size_t i = 1; i < 5; ++i) {
    require(call.input(i).shape == Shape{channels},
            "its input {} has the shape {}, for {} channels", i, call.input(i).shape, channels);
  }
  const float epsilon = call.real("epsilon", 1e-5F);
  const std::optional<Affine> affine = affine_of(call, epsilon);
  const auto lower = [=](Planner& planner, const Step& step) {
    const auto [scale, shift] = affine ? std::pair{&planner.constant(Tensor::of(affine->scale)),
                                                   &planner.constant(Tensor::of(affine->shift))}
                                       : emit_affine(planner, step, epsilon);
    Shape shape(std::max<std::int64_t>(x->rank() - 1, 1), 1);
    shape[0] = channels;
    emit(planner, Combine::multiply_add,
         {x, &planner.reshaped(as_type(planner, *scale, x->type), shape),
          &planner.reshaped(as_type(planner, *shift, x->type), shape)},
         step.output(), step.epilogue.activation);
  };
  return {.results = {*x}, .lower = lower, .takes = Takes::activation, .affine = affine};
}

}  // namespace

std::vector<Op> normalization_ops() {
  return {{"Softmax", softmax, Types::floats, 1, {"axis"}, {}, false},
          {"LayerNormalization",
           layer_normalization,
           Types::floats,
           3,
           {"axis", "epsilon", {"stash_type", {"1"}}},
           {},
           false},
          {"RMSNormalization",
           layer_normalization,
           Types::floats,
           2,
           {"axis", "epsilon", {"stash_type", {"1"}}},
           {},
           false},
          {"BatchNormalization",
           batch_normalization,
           Types::floats,
           5,
           {"epsilon", "momentum", {"spatial", {"1"}}, {"training_mode", {"0"}}},
           {},
           false}};
}

}  // namespace onnx_gpu
