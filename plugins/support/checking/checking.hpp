// What the bundled checkers share.
#pragma once

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace harness::checking {

inline void declare_steps(Declaration& checker) {
  checker.param("steps", 3U, "Calls of the body to watch, after its set-up and warm-up")
      .at_least(1);
}

// "set-up", "warm-up step 1", "step 0"
inline std::string time_of(Position position) {
  switch (position.stage) {
    case Stage::setup:
      return "set-up";
    case Stage::warmup:
      return fmt::format("warm-up step {}", position.step);
    case Stage::timed:
      return fmt::format("timed sample {}", position.step);
    case Stage::untimed:
      return fmt::format("step {}", position.step);
    case Stage::teardown:
      break;
  }
  return "teardown";
}

// "aten::log in body.1 (forward, step 0)". Only while the event is being handled.
inline std::string place_of(const Event& op) {
  return fmt::format("{}{}{} ({}{})", op.name,
                     op.cause.empty() ? "" : ", the backward of " + op.cause + ',',
                     op.scope.empty() ? "" : " in " + op.scope,
                     op.phase.empty() ? "" : op.phase + ", ", time_of(position()));
}

// Counts the calls of the body that a checker saw begin.
class Coverage {
 public:
  explicit Coverage(Check& check) {
    check.on(EventKind::stage_begin, [this](const Event& event) {
      if (has_stopped_ || event.name != "step") return;
      ++(position().stage == Stage::warmup ? warm_up_steps_ : steps_);
    });
  }
  Coverage(const Coverage&) = delete;
  Coverage& operator=(const Coverage&) = delete;

  void stop() { has_stopped_ = true; }
  [[nodiscard]] bool has_stopped() const { return has_stopped_; }

  [[nodiscard]] KeyValues add_to(KeyValues list) const {
    return list.add("warm-up steps", warm_up_steps_).add("steps", steps_);
  }

 private:
  std::uint64_t warm_up_steps_ = 0;
  std::uint64_t steps_ = 0;
  bool has_stopped_ = false;
};

// Runs the benchmark and shows `inspect` each event of those `kinds` until it returns false. Then
// it adds the section `title`, which says how much that covered.
inline void watch_ops(Check& check, const std::string& title,
                      const std::function<bool(const Event&)>& inspect,
                      std::initializer_list<EventKind> kinds = {EventKind::op}) {
  std::uint64_t ops = 0;
  Coverage coverage(check);
  for (const EventKind kind : kinds) {
    check.on(kind, [&](const Event& op) {
      if (coverage.has_stopped()) return;
      ++ops;
      if (!inspect(op)) coverage.stop();
    });
  }
  check.watch(check.param<unsigned>("steps"));
  if (ops == 0) return;  // the harness says that it checked nothing
  check.section(coverage.add_to(KeyValues(title).add("ops", ops)));
}

}  // namespace harness::checking
