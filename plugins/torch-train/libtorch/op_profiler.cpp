#include "op_profiler.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace torch_train {
namespace {

struct Call {
  std::size_t number = 0;                                  // among the calls of its op
  std::chrono::steady_clock::time_point entered, started;  // before and after the profiler's work
  harness::Seconds in_children{0};
};

std::vector<Call>& calls() {
  thread_local std::vector<Call> stack;
  return stack;
}

std::string shapes_of(const at::RecordFunction& function) {
  constexpr std::size_t most = 3;
  std::vector<std::string> shapes;
  const auto add = [&](const c10::IValue& value) {
    if (shapes.size() < most && value.isTensor() && value.toTensor().defined() &&
        !value.toTensor().is_nested()) {
      shapes.push_back(c10::str(value.toTensor().sym_sizes()));
    }
  };
  for (const c10::IValue& input : function.inputs()) {
    add(input);
    if (input.isList()) std::ranges::for_each(input.toListRef(), add);
  }
  return c10::Join(" ", shapes);
}

}  // namespace

OpProfiler::OpProfiler(std::function<void()> drain)
    : drain_(std::move(drain)),
      watcher_([this](const at::RecordFunction& op, const OpPlace& place) { begin(op, place); },
               [this](const at::RecordFunction& op) { end(op); },
               {.has_nodes = true, .before = [this] { enter(); }}) {}

void OpProfiler::begin_phase(const char* name) {
  drain_();
  phase_ = name;
  watcher_.set_phase(name);
  in_ops_ = {};
  phase_start_ = Clock::now();
}

void OpProfiler::end_phase() {
  drain_();
  by_op_and_phase_[{"", phase_}].time +=
      std::max<Seconds>(Seconds(0), Clock::now() - phase_start_ - in_ops_);
}

void OpProfiler::enter() {
  drain_();
  calls().push_back({.entered = Clock::now()});
}

void OpProfiler::begin(const at::RecordFunction& op, const OpPlace& place) {
  std::string phase = place.phase;
  if (place.is_backward) phase = place.phase == "loss" ? "loss backward" : "backward";
  const std::scoped_lock lock(mutex_);
  std::vector<Place>& places = places_[op.name()];
  calls().back().number = places.size();
  places.push_back({std::move(phase), place.module, shapes_of(op)});
  calls().back().started = Clock::now();
}

void OpProfiler::add(const std::string& op, const Place& place, Seconds time) {
  Cost& cost = by_op_and_phase_[{op, place.phase}];
  cost.time += time;
  ++cost.calls;
  cost.by_module_and_shapes[{place.module, place.shapes}] += time;
}

void OpProfiler::end(const at::RecordFunction& op) {
  drain_();
  const Seconds own = Clock::now() - calls().back().started - calls().back().in_children;
  const Call call = calls().back();
  calls().pop_back();
  const std::scoped_lock lock(mutex_);
  add(op.name(), places_[op.name()][call.number], own);
  (calls().empty() ? in_ops_ : calls().back().in_children) += Clock::now() - call.entered;
}

// The trace and this profiler have both seen every call, so an op's nth is the same one in each.
std::vector<harness::Fields> OpProfiler::use_trace(const GpuTrace& trace, int steps) {
  by_op_and_phase_.clear();
  std::map<std::string, int> syncs;
  for (const auto& [op, places] : places_) {
    const auto traced = trace.calls.find(op);
    if (traced == trace.calls.end()) continue;
    for (std::size_t i = 0; i < std::min(places.size(), traced->second.size()); ++i) {
      const Place& place = places[i];
      add(op, place, Seconds(traced->second[i].seconds));
      if (traced->second[i].syncs > 0 && place.phase != "transfer")
        syncs[op + " in " + (place.module.empty() ? place.phase : place.module)] += 1;
    }
  }
  std::vector<std::pair<std::string, int>> ranked(syncs.begin(), syncs.end());
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& one) { return one.second; });
  std::vector<harness::Fields> listed;
  listed.reserve(ranked.size());
  for (const auto& [place, count] : ranked)
    listed.push_back({{"place", place}, {"calls", static_cast<double>(count) / steps}});
  return listed;
}

std::vector<harness::Fields> OpProfiler::costs(int steps) const {
  std::vector<harness::Fields> ops;
  for (const auto& [key, cost] : by_op_and_phase_) {
    std::pair<std::string, std::string> costliest;
    if (const auto& all = cost.by_module_and_shapes; !all.empty())
      costliest = std::ranges::max_element(all, {}, [](auto& one) { return one.second; })->first;
    ops.push_back({{"name", key.first},
                   {"phase", key.second},
                   {"seconds", cost.time.count() / steps},
                   {"calls", static_cast<double>(cost.calls) / steps},
                   {"module", costliest.first},
                   {"shapes", costliest.second}});
  }
  return ops;
}

}  // namespace torch_train
