#include "worker/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "host/library.hpp"
#include "platform/scheduling.hpp"
#include "platform/usage.hpp"
#include "worker/context.hpp"
#include "worker/destination.hpp"
#include "worker/document_feed.hpp"
#include "worker/google_benchmark.hpp"
#include "worker/measurement.hpp"
#include "worker/services.hpp"
#include "worker/session.hpp"

namespace harness::worker {
namespace {

using protocol::Job;
using protocol::Role;
using protocol::Stage;

// A benchmark under its checkers or tracers. Each one's watch() runs the next, and the last one's
// runs the benchmark, so all of them are attached before its set-up and report after its teardown.
class WatchedBenchmark {
 public:
  explicit WatchedBenchmark(const protocol::Task& task)
      : task_(task),
        checking_(task.job == Job::check),
        benchmark_(task, task.call, Role::benchmark) {
    for (const protocol::Call& call : task.observers) {
      observers_.emplace_back(task, call, checking_ ? Role::checker : Role::reporter);
    }
  }

  results::Outcome run() {
    if (!checking_) start_google_benchmark();
    session().announce(Stage::setup);
    attach(observers_.begin(), 1);

    results::Process process = measurement_ ? measurement_->process() : results::Process{};
    if (process.samples.empty()) process.peak_memory = platform::peak_memory();
    results::Outcome outcome = session().ledger.close(std::move(process));
    if (measurement_) {
      outcome.timing = measurement_->timing();
      outcome.is_last = measurement_->is_last();
    }
    outcome.params_read = benchmark_.params.paths_read();
    return outcome;
  }

 private:
  void attach(std::list<harness_context>::iterator observer, std::uint64_t steps) {
    if (observer == observers_.end()) return run_benchmark(steps);
    observer->watch = [&](std::uint64_t wanted) {
      attach(std::next(observer), std::max(steps, wanted));
    };
    observer->invoke(checking_ ? observer->component.run : observer->component.trace);
    session().bus.unsubscribe(&*observer);
    if (const auto& reason = observer->skipped) {
      warn(*observer, "was skipped: " + *reason);
      if (observer->watch) attach(std::next(observer), steps);
    } else if (observer->watch) {
      observer->fail("returned without calling watch()");
    } else if (checking_) {
      warn_if_idle(*observer);
    }
  }

  void run_benchmark(std::uint64_t steps) {
    measurement_.emplace(session(), task_.rules, task_.progress.processes,
                         checking_ ? std::optional(steps) : std::nullopt);
    benchmark_.measurement = &*measurement_;
    benchmark_.invoke(benchmark_.component.run);
    for (const harness_context& observer : observers_) session().bus.unsubscribe(&observer);
  }

  // Silence from a checker that was shown nothing mustn't read as a pass.
  static void warn_if_idle(const harness_context& checker) {
    const std::uint64_t seen = session().bus.kinds_seen();
    const bool missed_ops = (checker.subscribed & ~seen & HARNESS_EVENT_OP) != 0;
    if ((seen != 0 && !missed_ops) || session().ledger.has_ended()) return;
    warn(checker, fmt::format("checked nothing: the benchmark published no {}",
                              seen == 0 ? "events" : "ops"));
  }

  static void warn(const harness_context& observer, const std::string& message) {
    session().ledger.add(
        results::Finding{observer.call.component, results::Severity::warning, message});
  }

  const protocol::Task& task_;
  bool checking_;
  harness_context benchmark_;
  std::list<harness_context> observers_;
  std::optional<Measurement> measurement_;
};

void expand(const protocol::Task& task, protocol::Reply& reply) {
  harness_context context(task, task.call, Role::benchmark);
  context.added = &reply.added;
  session().announce(Stage::running);
  context.invoke(context.component.expand);
  reply.outcome = session().ledger.close({});
  reply.outcome.params_read = context.params.paths_read();
}

results::Outcome read_document(const protocol::Task& task) {
  const bool reporting = task.job == Job::report;
  harness_context context(task, task.call, reporting ? Role::reporter : Role::analyzer);
  DocumentFeed feed(session().channel);
  Destination destination(task.output);
  context.feed = &feed;
  if (reporting) context.destination = &destination;
  session().announce(Stage::running);
  context.invoke(context.component.run);
  if (!session().ledger.has_ended()) destination.commit();
  return session().ledger.close({});
}

}  // namespace

protocol::Reply perform(const protocol::Task& task) {
  protocol::Reply reply;
  try {
    if (!task.folder.empty()) std::filesystem::current_path(task.folder);
    // Before any plugin loads, since libraries size their thread pools as they do.
    if (task.rules.cpus) platform::pin_to(*task.rules.cpus);
    platform::remember_cpus();
    session().announce(Stage::loading);
    switch (task.job) {
      case Job::survey:
        reply.machine = survey_machine();
        break;
      case Job::describe:
        reply.description = host::Library(task.call.library, services()).describe();
        break;
      case Job::expand:
        expand(task, reply);
        break;
      case Job::measure:
      case Job::check:
        reply.outcome = WatchedBenchmark(task).run();
        break;
      case Job::analyze:
      case Job::report:
        reply.outcome = read_document(task);
        break;
    }
  } catch (const std::exception& error) {
    reply.outcome = {.status = results::Status::failed, .message = error.what()};
  }
  return reply;
}

}  // namespace harness::worker
