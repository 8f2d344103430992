#include "profile_report.hpp"

#include <algorithm>

namespace torch_train {
namespace {

// Returns the time of them all.
template <class Cost>
double keep_costliest(std::vector<Cost>& costs, std::size_t count) {
  double total = 0;
  for (const Cost& cost : costs) total += cost.seconds;
  std::ranges::stable_sort(costs, std::greater{}, &Cost::seconds);
  costs.resize(std::min(costs.size(), count));
  return total;
}

harness::Table op_table(std::vector<OpCost>& ops) {
  const double total = keep_costliest(ops, 20);
  harness::Table table(ops_title, {"Op",
                                   "Phase",
                                   {"Self time", "s"},
                                   {"Share", "ratio"},
                                   "Calls",
                                   "Costliest in",
                                   "With shapes"});
  for (const OpCost& op : ops) {
    table.row({op.name.empty() ? no_op : op.name, op.phase, op.seconds, op.seconds / total,
               op.calls > 0 ? harness::Datum(op.calls) : harness::Datum(), op.module, op.shapes});
  }
  return table;
}

// The time outside any op has no frame, which leaves it for a Python or native profile to explain.
std::vector<harness::Stack> stacks_of(const std::vector<OpCost>& ops) {
  std::vector<harness::Stack> stacks;
  for (const OpCost& op : ops) {
    harness::Stack& stack =
        stacks.emplace_back(harness::Stack{.time = harness::Seconds(op.seconds)});
    if (!op.name.empty()) stack.frames = {op.name, op.name + " (" + op.phase + ')'};
  }
  return stacks;
}

harness::Table loading_table(const char* title, const char* of, std::vector<LoadingShare>& steps) {
  keep_costliest(steps, 10);
  harness::Table table(title, {of, {"Self time", "s"}, {"Share", "ratio"}});
  for (const auto& [name, seconds, share] : steps) table.row({name, seconds, share});
  return table;
}

}  // namespace

void report_gpu_use(harness::State& state, const GpuUse& use) {
  if (use.kernels == 0) {
    return state.finding(harness::Severity::warning,
                         "PyTorch's profiler saw no kernel, so it isn't known how busy the GPU "
                         "was, nor which ops it ran; that needs CUPTI, and no other profiler",
                         "profile");
  }
  state.throughput("gpu_busy", use.seconds, "ratio");
  if (use.syncs.empty()) return;
  harness::Table table("Waits for the GPU", {"Place", "Calls a step"});
  for (const auto& [place, calls] : use.syncs) table.row({place, calls});
  state.section(table);
}

void report_profile(harness::State& state, Facts& facts) {
  if (facts.gpu_use && facts.gpu_use->kernels == 0) facts.ops.clear();
  if (!facts.ops.empty() && state.purpose() == harness::Purpose::profile)
    state.report_profile("op", stacks_of(facts.ops));
  if (!facts.ops.empty()) state.section(op_table(facts.ops));
  if (!facts.transforms.empty())
    state.section(loading_table("Top transforms", "Transform", facts.transforms));
  if (!facts.loading.empty()) state.section(loading_table(loading_title, "Step", facts.loading));
}

}  // namespace torch_train
