// What the checkers of ops share.
#pragma once

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <cstdint>
#include <functional>
#include <set>
#include <string>

namespace harness::checking {

inline void declare_steps(Declaration& checker) {
  checker.param("steps", 3U, "Calls of the body to watch, after its set-up and warm-up")
      .at_least(1);
}

// "aten::log in body.1 (forward, step 0)". Only while the event is being handled.
inline std::string place_of(const Event& op) {
  const auto [stage, step] = position();
  std::string when = fmt::format("{}step {}", stage == Stage::warmup ? "warm-up " : "", step);
  if (stage == Stage::setup || stage == Stage::teardown)
    when = stage == Stage::setup ? "set-up" : "teardown";
  return fmt::format(
      "{}{}{} ({}{})", op.name, op.cause.empty() ? "" : ", the backward of " + op.cause + ',',
      op.scope.empty() ? "" : " in " + op.scope, op.phase.empty() ? "" : op.phase + ", ", when);
}

// Runs the benchmark and shows `inspect` each op until it returns false. Then it adds the section
// `title`, which says how much that covered.
inline void watch_ops(Check& check, const std::string& title,
                      const std::function<bool(const Event&)>& inspect) {
  std::uint64_t ops = 0;
  std::set<std::uint64_t> warm_up_steps;
  std::set<std::uint64_t> steps;
  bool goes_on = true;
  check.on(EventKind::op, [&](const Event& op) {
    if (!goes_on) return;
    const auto [stage, step] = position();
    if (stage == Stage::warmup) warm_up_steps.insert(step);
    if (stage == Stage::untimed) steps.insert(step);
    ++ops;
    goes_on = inspect(op);
  });
  check.watch(check.param<unsigned>("steps"));
  if (ops == 0) return;  // the harness says that it checked nothing
  check.section(KeyValues(title)
                    .add("ops", ops)
                    .add("warm-up steps", warm_up_steps.size())
                    .add("steps", steps.size()));
}

}  // namespace harness::checking
