// Functions of one element.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/elementwise.hpp"
#include "ops/op.hpp"

namespace onnx_gpu {
namespace {

using Function = Activation::Function;

double apply(const Activation& activation, double x) {
  const double alpha = activation.alpha;
  const double beta = activation.beta;
  switch (activation.function) {
    case Function::none:
      return x;
    case Function::relu:
      return std::max(x, 0.0);
    case Function::abs:
      return std::abs(x);
    case Function::neg:
      return -x;
    case Function::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Function::clip:
      return std::min(std::max(x, alpha), beta);
    case Function::leaky_relu:
      return x < 0 ? alpha * x : x;
    case Function::hard_sigmoid:
      return std::clamp((alpha * x) + beta, 0.0, 1.0);
    case Function::gelu:
      return x / 2 * std::erfc(-x / std::numbers::sqrt2);
    case Function::gelu_tanh:
      return x / 2 *
             (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x))));
    case Function::erf:
      return std::erf(x);
    case Function::exp:
      return std::exp(x);
    case Function::floor:
      return std::floor(x);
    case Function::log:
      return std::log(x);
    case Function::softplus:
      return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Function::sqrt:
      return std::sqrt(x);
    case Function::tanh:
      return std::tanh(x);
  }
  return x;
}

Tensor apply(const Activation& activation, Tensor tensor) {
  const Function function = activation.function;
  const bool is_exact =
      function == Function::relu || function == Function::abs || function == Function::neg;
  for (std::int64_t i = 0, end = tensor.count(); i < end; ++i) {
    const double x = tensor.real(i);
    const double y = apply(activation, x) * (activation.gates ? x : 1);
    if (is_real(tensor.type) || !is_exact) {
      tensor.set(i, y);
    } else if (y != x) {  // a double can't hold every int64
      tensor.set(
          i,
          y == 0 ? 0 : static_cast<std::int64_t>(-static_cast<std::uint64_t>(tensor.integer(i))));
    }
  }
  return tensor;
}

Operation activate(const Call& call, const Activation& activation) {
  const Value* const x = &call.input();
  return {.results = {*x},
          .fold = [=] { return std::vector{apply(activation, *x->constant)}; },
          .lower =
              [=](Planner& planner, const Step& step) {
                const Activation& gated = step.epilogue.activation;
                emit(planner, Combine::first, {x}, step.output(), gated.gates ? gated : activation);
              },
          .activation = activation};
}

// With bounds that are integers, or known only at run time.
Operation clip_by_inputs(const Call& call) {
  const Value* const x = &call.input();
  std::vector<std::pair<Combine, const Value*>> bounds;
  if (call.has_input(1)) bounds.emplace_back(Combine::max, &call.input(1));
  if (call.has_input(2)) bounds.emplace_back(Combine::min, &call.input(2));
  const auto fold = [=] {
    Tensor result = *x->constant;
    for (const auto& [how, bound] : bounds) {
      const std::int64_t limit = bound->constant->integer(0);
      for (std::int64_t i = 0, end = result.count(); i < end; ++i) {
        if ((result.integer(i) < limit) == (how == Combine::max)) result.set(i, limit);
      }
    }
    return std::vector{result};
  };
  const auto lower = [=](Planner& planner, const Step& step) {
    const Value* held = x;
    for (const auto& [how, bound] : bounds) {
      const Value& next = planner.temporary(*x);
      emit(planner, how, {held, &planner.reshaped(*bound, {})}, next);
      held = &next;
    }
    emit_cast(planner, *held, step.output());
  };
  return {.results = {*x}, .fold = fold, .lower = lower};
}

Operation clip(const Call& call) {
  call.require_one_type();
  constexpr float largest = std::numeric_limits<float>::max();
  Activation activation{Function::clip, call.real("min", -largest), call.real("max", largest)};
  bool is_fixed = is_real(call.input().type);
  for (const auto& [i, bound] : {std::pair{1, &activation.alpha}, {2, &activation.beta}}) {
    if (!call.has_input(i)) continue;
    require(call.input(i).count() == 1, "its bounds must be single numbers");
    is_fixed = is_fixed && call.input(i).constant;
    if (is_fixed) *bound = static_cast<float>(call.fixed(i).real(0));
  }
  return is_fixed ? activate(call, activation) : clip_by_inputs(call);
}

Op plain(const char* name, const Activation& activation, Types types = Types::floats) {
  return {name, [=](const Call& call) { return activate(call, activation); }, types};
}

Operation leaky_relu(const Call& call) {
  return activate(call, {Function::leaky_relu, call.real("alpha", 0.01F)});
}

Operation hard_sigmoid(const Call& call) {
  return activate(call,
                  {Function::hard_sigmoid, call.real("alpha", 0.2F), call.real("beta", 0.5F)});
}

Operation gelu(const Call& call) {
  const bool is_exact = call.text("approximate", "none") == "none";
  return activate(call, {is_exact ? Function::gelu : Function::gelu_tanh});
}

}  // namespace

std::vector<Op> activation_ops() {
  return {plain("Abs", {Function::abs}, Types::numbers),
          plain("Neg", {Function::neg}, Types::numbers),
          plain("Relu", {Function::relu}, Types::numbers),
          plain("Erf", {Function::erf}),
          plain("Exp", {Function::exp}),
          plain("Floor", {Function::floor}),
          plain("HardSwish", {Function::hard_sigmoid, 1.0F / 6, 0.5F, true}),
          plain("Log", {Function::log}),
          plain("Sigmoid", {Function::sigmoid}),
          plain("Softplus", {Function::softplus}),
          plain("Sqrt", {Function::sqrt}),
          plain("Tanh", {Function::tanh}),
          {"Clip", clip, Types::numbers, 3, {"min", "max"}},
          {"Gelu", gelu, Types::floats, 1, {{"approximate", {"none", "tanh"}}}},
          {"HardSigmoid", hard_sigmoid, Types::floats, 1, {"alpha", "beta"}},
          {"LeakyRelu", leaky_relu, Types::floats, 1, {"alpha"}}};
}

}  // namespace onnx_gpu
