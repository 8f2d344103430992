#include "op_profiler.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace torch_train {
namespace {

struct Call {
  std::string phase, module, shapes;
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

void begin(const at::RecordFunction& op, const OpPlace& place) {
  Call& call = calls().back();
  call.phase = place.phase;
  if (place.is_backward) call.phase = place.phase == "loss" ? "loss backward" : "backward";
  call.module = place.module;
  call.shapes = shapes_of(op);
  call.started = std::chrono::steady_clock::now();
}

}  // namespace

OpProfiler::OpProfiler(std::function<void()> drain)
    : drain_(std::move(drain)),
      watcher_(begin, [this](const at::RecordFunction& op) { end(op); },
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

void OpProfiler::end(const at::RecordFunction& op) {
  drain_();
  const Seconds own = Clock::now() - calls().back().started - calls().back().in_children;
  const Call call = std::move(calls().back());
  calls().pop_back();
  const std::scoped_lock lock(mutex_);
  Cost& cost = by_op_and_phase_[{op.name(), call.phase}];
  cost.time += own;
  ++cost.calls;
  cost.by_module_and_shapes[{call.module, call.shapes}] += own;
  (calls().empty() ? in_ops_ : calls().back().in_children) += Clock::now() - call.entered;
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
