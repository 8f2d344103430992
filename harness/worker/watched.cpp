#include "worker/watched.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <ranges>

#include "platform/usage.hpp"
#include "worker/compilations.hpp"
#include "worker/context.hpp"
#include "worker/heap_layout.hpp"
#include "worker/measurement.hpp"
#include "worker/session.hpp"

namespace harness::worker {
namespace {

using protocol::Role;

constexpr std::uint64_t compiler_events = HARNESS_EVENT_COMPILE | HARNESS_EVENT_COMPILER;

bool is_checker(const harness_context& observer) {
  return observer.component.role == HARNESS_ROLE_CHECKER;
}

void warn(const harness_context& observer, const std::string& message) {
  session().ledger.add(
      results::Finding{observer.call.component, results::Severity::warning, message});
}

// Silence from a checker that was shown nothing mustn't read as a pass.
void warn_if_idle(const harness_context& checker, bool has_body) {
  if (session().ledger.has_ended()) return;
  constexpr std::uint64_t own = HARNESS_EVENT_STAGE_BEGIN | HARNESS_EVENT_STAGE_END;
  const std::uint64_t seen = session().bus.kinds_seen() & ~own;
  const auto missed = [&](std::uint64_t wanted, std::uint64_t any_of) {
    return (checker.subscribed & wanted) != 0 && (seen & any_of) == 0;
  };
  const char* lack = nullptr;
  if (missed(HARNESS_EVENT_COMPILER, compiler_events)) lack = "compile events";
  if (missed(HARNESS_EVENT_OP, checker.subscribed & (HARNESS_EVENT_OP | HARNESS_EVENT_NUMBERS)))
    lack = "ops";
  if (seen == 0) lack = "events";
  if (lack != nullptr) {
    warn(checker, fmt::format("checked nothing: the benchmark published no {}", lack));
  } else if (!has_body) {
    warn(checker, "checked no step, only the set-up: the case times nothing; check one that does");
  }
}

// Each observer's watch() runs the next, and the last one's runs the benchmark, so all of them are
// attached before its set-up and report after its teardown.
class WatchedBenchmark {
 public:
  explicit WatchedBenchmark(const protocol::Task& task)
      : task_(task), benchmark_(task, task.call, Role::benchmark) {
    for (const protocol::Call& call : task.checkers)
      observers_.emplace_back(task, call, Role::checker);
    for (const protocol::Call& call : task.tracers)
      observers_.emplace_back(task, call, Role::reporter);
  }

  results::Outcome run() {
    if (task_.job == protocol::Job::measure) session().runtime.prepare_blocks();
    session().announce(protocol::Stage::setup);
    attach(observers_.begin(), 1);

    results::Process process = measurement_ ? measurement_->process() : results::Process{};
    if (process.samples.empty()) process.peak_memory = platform::peak_memory();
    results::Outcome outcome = session().ledger.close(std::move(process));
    if (measurement_) measurement_->complete(outcome);
    outcome.heard_compilations = std::ranges::any_of(observers_, [](const auto& observer) {
      return is_checker(observer) && (observer.subscribed & HARNESS_EVENT_COMPILE) != 0;
    });
    std::uint64_t index = 0;
    for (const harness_context& tracer : observers_ | std::views::drop(task_.checkers.size())) {
      if (tracer.subscribed == 0) outcome.idle_tracers.push_back(index);
      ++index;
    }
    outcome.params_read = benchmark_.params.paths_read();
    return outcome;
  }

 private:
  void attach(std::list<harness_context>::iterator observer, std::uint64_t steps) {
    if (observer == observers_.end()) return run_benchmark(steps);
    const bool checks = is_checker(*observer);
    observer->watch = [&](std::uint64_t wanted) {
      attach(std::next(observer), checks ? std::max(steps, wanted) : steps);
    };
    observer->invoke(checks ? observer->component.run : observer->component.trace);
    session().bus.unsubscribe(&*observer);
    if (const auto& reason = observer->skipped) {
      warn(*observer, "was skipped: " + *reason);
      if (observer->watch) attach(std::next(observer), steps);
    } else if (observer->watch) {
      observer->fail("returned without calling watch()");
    } else if (checks) {
      warn_if_idle(*observer, measurement_ && measurement_->has_body());
    }
  }

  void run_benchmark(std::uint64_t steps) {
    std::optional<CheckedSteps> checked;
    if (!task_.checkers.empty()) checked = {steps, [this] { quieten_checkers(); }};
    if (const auto& seed = task_.plan.layout) shuffle_heap(*seed);
    benchmark_.measurement = &measurement_.emplace(session(), task_, checked);
    session().stages.enter(HARNESS_STAGE_SETUP);
    benchmark_.invoke(benchmark_.component.run);
    session().stages.leave();
    for (const results::Compilation& compilation : task_.progress.late_compilations)
      replay(compilation, session().bus);
    for (const harness_context& observer : observers_) session().bus.unsubscribe(&observer);
  }

  // Under --debug the timing follows in their process. They go on hearing compilations, as they
  // would afterwards in a plain run.
  void quieten_checkers() {
    for (const harness_context& observer : observers_) {
      if (is_checker(observer)) session().bus.unsubscribe(&observer, HARNESS_EVENT_COMPILE);
    }
  }

  const protocol::Task& task_;
  harness_context benchmark_;
  std::list<harness_context> observers_;
  std::optional<Measurement> measurement_;
};

}  // namespace

results::Outcome run_watched(const protocol::Task& task) { return WatchedBenchmark(task).run(); }

}  // namespace harness::worker
