// Elementwise ops that are short formulas of others.
#include <limits>

#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

Term is_above(const Term& x, double limit) { return x.op("Greater", {x.number(limit)}); }
Term is_below(const Term& x, double limit) { return x.op("Less", {x.number(limit)}); }

Terms is_infinite(const Rewrite& node) {
  const Term x = node.at(0);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const bool finds_positive = node.flag("detect_positive", true);
  const bool finds_negative = node.flag("detect_negative", true);
  if (!finds_positive && !finds_negative) return {is_above(x, infinity)};
  if (finds_positive && finds_negative) return {x.op("Abs").op("Equal", {x.number(infinity)})};
  return {x.op("Equal", {x.number(finds_positive ? infinity : -infinity)})};
}

Terms shrink(const Rewrite& node) {
  const Term x = node.at(0);
  const double limit = node.real("lambd", 0.5F);
  const double bias = node.real("bias", 0);
  return {
      select(is_below(x, -limit), x + bias, select(is_above(x, limit), x + -bias, x.number(0)))};
}

Terms mean_of_inputs(const Rewrite& node) {
  Terms others;
  for (std::size_t i = 1; i < node.inputs.size(); ++i) others.push_back(node.at(i));
  return {node.at(0).op("Sum", others) / static_cast<double>(node.inputs.size())};
}

Terms swish(const Rewrite& node) {
  const Term x = node.at(0);
  return {x * (x * node.real("alpha", 1)).op("Sigmoid")};
}

Terms thresholded_relu(const Rewrite& node) {
  const Term x = node.at(0);
  return {select(is_above(x, node.real("alpha", 1)), x, x.number(0))};
}

Terms cast_like(const Rewrite& node) { return {node.at(0).cast(node.input(1).type)}; }

Op formula(const char* name, Term (*of)(const Term&)) {
  return rewritten(name, [of](const Rewrite& node) { return Terms{of(node.at(0))}; });
}

}  // namespace

std::vector<Op> formula_ops() {
  return {formula("Not", [](const Term& x) { return x.op("Xor", {x.number(1)}); }),
          formula("BitwiseNot", [](const Term& x) { return x.op("BitwiseXor", {x.number(-1)}); }),
          formula("IsNaN", [](const Term& x) { return x.op("Equal", {x}).op("Not"); }),
          formula("Mish", [](const Term& x) { return x * x.op("Softplus").op("Tanh"); }),
          formula("Softsign", [](const Term& x) { return x / (x.op("Abs") + 1); }),
          // Zero and NaN are their own signs.
          formula("Sign",
                  [](const Term& x) {
                    return select(is_above(x, 0), x.number(1),
                                  select(is_below(x, 0), x.number(-1), x));
                  }),
          rewritten("IsInf", is_infinite, 1, {"detect_negative", "detect_positive"}),
          rewritten("Shrink", shrink, 1, {"bias", "lambd"}),
          rewritten("Mean", mean_of_inputs, any_number), rewritten("Swish", swish, 1, {"alpha"}),
          rewritten("ThresholdedRelu", thresholded_relu, 1, {"alpha"}),
          rewritten("CastLike", cast_like, 2, {"saturate", "round_mode"})};
}

}  // namespace onnx_gpu
