#include "op_count.hpp"

#include <mutex>
#include <ranges>
#include <vector>

#include "formulas.hpp"
#include "op_watcher.hpp"

namespace torch_train {
namespace {

struct CountedCall {
  bool is_counted = false;  // and so is all that it calls
  bool is_known = false;    // what it calls needs no mention
  bool has_counted_part = false;
  Uncounted why = Uncounted::no_arithmetic;
};

std::vector<CountedCall>& counted_calls() {
  thread_local std::vector<CountedCall> stack;
  return stack;
}

void begin_count(const at::RecordFunction& op, const OpPlace& place, OpCount& count) {
  const CountedCall outer = counted_calls().empty() ? CountedCall{} : counted_calls().back();
  CountedCall& call = counted_calls().emplace_back(CountedCall{outer.is_counted, outer.is_known});
  if (call.is_counted) return;
  if (const auto cost = multiply_adds(op)) {
    count.by_module[place.module] += *cost;
    count.by_op[op.name()] += *cost;
    call.is_counted = true;
    for (CountedCall& around : counted_calls()) around.has_counted_part = true;
  } else if (!call.is_known) {
    call.why = why_uncounted(op);
    call.is_known = call.why != Uncounted::no_arithmetic;
  }
}

void end_count(const at::RecordFunction& op, OpCount& count) {
  const CountedCall call = counted_calls().back();
  counted_calls().pop_back();
  if (call.has_counted_part) return;
  if (call.why == Uncounted::by_convention) count.by_convention.insert(op.name());
  if (call.why == Uncounted::no_formula) count.without_formula.insert(op.name());
}

}  // namespace

void OpCount::scale(double factor) {
  for (double& cost : by_module | std::views::values) cost *= factor;
  for (double& cost : by_op | std::views::values) cost *= factor;
}

harness::Datum OpCount::datum() const {
  using Names = std::vector<std::string>;
  return harness::Fields{
      {"by_module", by_module},
      {"by_op", by_op},
      {"by_convention", Names(by_convention.begin(), by_convention.end())},
      {"without_formula", Names(without_formula.begin(), without_formula.end())}};
}

OpCount count_ops(const std::function<void()>& work) {
  OpCount count;
  std::mutex mutex;
  const OpWatcher watcher(
      [&](const at::RecordFunction& op, const OpPlace& place) {
        const std::scoped_lock lock(mutex);
        begin_count(op, place, count);
      },
      [&](const at::RecordFunction& op) {
        const std::scoped_lock lock(mutex);
        end_count(op, count);
      });
  work();
  return count;
}

}  // namespace torch_train
