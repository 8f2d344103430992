#include "report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "tables.hpp"

namespace torch_train {
namespace {

void scale(PassCount& count, double factor) {
  for (auto* costs : {&count.by_module, &count.by_op}) {
    for (auto& [name, cost] : *costs) cost *= factor;
  }
}

void count_parameters(harness::State& state, const std::vector<ParameterFacts>& parameters,
                      harness::KeyValues& summary) {
  std::int64_t total = 0, trainable = 0;
  for (const ParameterFacts& one : parameters) {
    total += one.count;
    if (one.is_trained) trainable += one.count;
  }
  state.counter("params", total);
  state.counter("trainable_params", trainable);
  summary.add("parameters", total).add("trainable", trainable);
}

void report_uncounted(harness::State& state, const Passes& passes) {
  std::set<std::string> by_convention;
  std::set<std::string> without_formula;
  for (const PassCount& count : {passes.forward, passes.step.value_or(PassCount{})}) {
    for (const std::string& op : count.by_convention)
      by_convention.insert(op.substr(op.rfind(':') + 1));
    without_formula.insert(count.without_formula.begin(), count.without_formula.end());
  }
  const auto listed = [](const auto& names) { return fmt::to_string(fmt::join(names, ", ")); };
  harness::KeyValues ops("Ops that aren't counted");
  if (!by_convention.empty()) ops.add("0 by convention", listed(by_convention));
  if (!without_formula.empty()) ops.add("no formula", listed(without_formula));
  if (by_convention.size() + without_formula.size() > 0) state.section(ops);
  if (without_formula.empty()) return;
  state.finding(harness::Severity::warning,
                "the FLOPs leave out ops that have no formula: " + listed(without_formula),
                "uncounted-ops");
}

}  // namespace

void report_overview(harness::State& state, const Overview& overview) {
  harness::KeyValues summary("Model");
  if (state.has("description")) summary.add("description", state.param<std::string>("description"));
  count_parameters(state, overview.parameters, summary);

  const auto timing = state.param<std::string>("timing");
  const bool is_fused = state.param<bool>("fuse_multiply_add");
  Passes passes = overview.passes;
  const auto add = [&](PassCount& pass, const char* counter, const std::string& label,
                       bool is_timed) {
    scale(pass, is_fused ? 1 : 2);
    state.counter(counter, pass.total(), "", harness::Better::lower);
    summary.add(label, pass.total() / 1e9, "GFLOP");
    if (is_timed) state.throughput("achieved_flops", pass.total());
  };
  add(passes.forward, "flops", "forward pass, batch 1", timing == "forward");
  if (passes.step) {
    add(*passes.step, "step_flops", fmt::format("training step, batch {}", overview.batch),
        timing == "step");
  }
  summary.add("a multiply-add", is_fused ? "counts as 1 FLOP" : "counts as 2 FLOPs")
      .add("counted", overview.has_run ? "by running it" : "from the shapes alone");

  state.section(summary);
  state.section(flops_by_op(passes));
  state.section(flops_by_module(passes, state.param<unsigned>("depth"), overview.parameters));
  report_uncounted(state, passes);
  state.section(shape_tree(overview.parameters));
  state.section(parameter_table(overview.parameters, state.param<bool>("statistics")));
}

}  // namespace torch_train
