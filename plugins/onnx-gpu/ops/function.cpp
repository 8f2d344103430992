// Functions of one element that always have a dispatch of their own. activation.cpp has the others.
#include <array>
#include <cmath>

#include "ops/op.hpp"

namespace onnx_gpu {
namespace {

struct NamedFunction {
  const char* name;
  double (*on_host)(double);
};

// In the order of function.comp, where ELU comes next.
constexpr auto named_functions =
    std::to_array<NamedFunction>({{"Ceil", std::ceil},
                                  {"Round", std::nearbyint},
                                  {"Reciprocal", [](double x) { return 1 / x; }},
                                  {"Sin", std::sin},
                                  {"Cos", std::cos},
                                  {"Tan", std::tan},
                                  {"Asin", std::asin},
                                  {"Acos", std::acos},
                                  {"Atan", std::atan},
                                  {"Sinh", std::sinh},
                                  {"Cosh", std::cosh},
                                  {"Asinh", std::asinh},
                                  {"Acosh", std::acosh},
                                  {"Atanh", std::atanh}});

Operation map_elements(const Call& call, const Words& constants,
                       const std::function<double(double)>& on_host) {
  const Value* const x = &call.input();
  const auto fold = [=] {
    std::vector results{*x->constant};
    for (std::int64_t i = 0, end = x->count(); i < end; ++i)
      results[0].set(i, on_host(results[0].real(i)));
    return results;
  };
  const auto lower = [=](Planner& planner, const Step& step) {
    const Layout layout = planner.layout(*x);
    const Region source = planner.read(*x, layout);
    planner.dispatch_each({planner.shader("function", x->type), constants},
                          {{planner.write(step.output(), layout)}, {source}}, x->count());
  };
  return {.results = {*x}, .fold = fold, .lower = lower};
}

Operation exponential_unit(const Call& call, float alpha, float gamma, float span) {
  return map_elements(call, words(named_functions.size(), alpha, gamma, span),
                      [=](double x) { return gamma * (x > 0 ? x : alpha * std::expm1(x / span)); });
}

Operation elu(const Call& call) { return exponential_unit(call, call.real("alpha", 1), 1, 1); }

Operation celu(const Call& call) {
  return exponential_unit(call, call.real("alpha", 1), 1, call.real("alpha", 1));
}

Operation selu(const Call& call) {
  return exponential_unit(call, call.real("alpha", 1.6732632F), call.real("gamma", 1.050701F), 1);
}

}  // namespace

std::vector<Op> function_ops() {
  std::vector<Op> ops{{"Elu", elu, Types::floats, 1, {"alpha"}},
                      {"Celu", celu, Types::floats, 1, {"alpha"}},
                      {"Selu", selu, Types::floats, 1, {"alpha", "gamma"}}};
  for (std::size_t i = 0; i < named_functions.size(); ++i) {
    const auto analyze = [i](const Call& call) {
      return map_elements(call, words(i), named_functions[i].on_host);
    };
    ops.push_back({named_functions[i].name, analyze, Types::floats});
  }
  return ops;
}

}  // namespace onnx_gpu
