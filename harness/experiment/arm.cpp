#include "experiment/arm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gate/budget.hpp"
#include "report/gpu_report.hpp"
#include "report/warnings.hpp"

namespace harness::experiment {

using results::Severity;
using results::Status;

results::Case blank_case(const suite::Case& spec) {
  results::Case result{.id = spec.id,
                       .use = spec.benchmark.use,
                       .params = spec.benchmark.shown,
                       .rules = spec.rules,
                       .env = spec.shown_env,
                       .threshold = spec.threshold};
  if (spec.in_python) result.python = spec.shown_python;
  for (const results::Budget& budget : spec.budgets) {
    if (!result.budgeted) result.budgeted.emplace();
    if (std::ranges::count(*result.budgeted, budget.metric) == 0)
      result.budgeted->push_back(budget.metric);
  }
  return result;
}

Arm::Arm(const suite::Case& spec, const std::filesystem::path& folder,
         std::vector<std::string> tracers, bool debug)
    : spec_(spec),
      folder_(folder),
      tracers_(std::move(tracers)),
      rule_(spec.rules),
      measurements_left_(rule_.processes_left(0)),
      needs_check_(!spec.checks.empty() && !debug),
      result_(blank_case(spec)) {
  if (spec.skip_reason) absorb(result_, *spec.skip_reason);
}

Arm::Next Arm::next() const {
  if (processes_left() == 0) return Next::nothing;
  return measurements_left_ > 0 ? Next::measure : Next::check;
}

protocol::Progress Arm::progress() const {
  return {rule_.processes(), iterations_,
          next() == Next::check ? late_compilations_ : decltype(late_compilations_){}};
}

// The processes that a case is sure to get take between them what its percentile's budget needs.
protocol::Plan Arm::ordinary_plan() const {
  const auto budget = results::tail_budget(spec_.budgets);
  if (!budget) return {};
  const std::uint64_t processes = spec_.rules.processes.fixed.value_or(results::first_rounds);
  const std::uint64_t needed = results::samples_to_support(budget->percentile);
  // `compare` takes each process's own percentile, which needs a sample beyond it.
  const auto fewest = static_cast<std::uint64_t>(std::lround(1 / (1 - budget->percentile)));
  return {.length = spec_.rules.max_time / static_cast<double>(processes),
          .samples = std::max(fewest, (needed + processes - 1) / processes)};
}

std::uint64_t Arm::processes_left() const {
  return is_ok() ? measurements_left_ + (needs_check_ ? 1 : 0) : 0;
}

std::uint64_t Arm::measurements_for(double shortfall) const {
  return is_ok() && !has_ended_ ? rule_.processes_left(shortfall) : 0;
}

void Arm::add_check(results::Outcome outcome) {
  heard_compilations_ = heard_compilations_ || outcome.heard_compilations;
  needs_check_ = false;
  if (outcome.status == Status::skipped) {  // that doesn't undo the timing
    outcome.findings.push_back(
        {"checks", Severity::warning, "checked nothing: " + outcome.message});
    outcome.status = Status::ok;
  }
  outcome.message = "in the checkers' process: " + outcome.message;
  absorb_notes(result_, outcome);
}

void Arm::add_measurement(results::Outcome outcome) {
  heard_compilations_ = heard_compilations_ || outcome.heard_compilations;
  has_ended_ = outcome.process.samples.empty() || outcome.is_last;
  if (!outcome.process.samples.empty()) {
    rule_.add(Seconds(stats::median(outcome.process.samples)), outcome.elapsed);
    iterations_ += outcome.process.samples.size() * outcome.process.iterations;
  }
  if (outcome.process.is_long != true) {
    if (outcome.call_time)
      call_time_ = std::min(*outcome.call_time, call_time_.value_or(Seconds::max()));
    timed_calls_ = std::max(timed_calls_, outcome.timed_calls);
  }
  if (outcome.late_compilations.size() > late_compilations_.size())
    late_compilations_ = std::move(outcome.late_compilations);
  for (std::size_t i = 0; i < tracers_.size(); ++i) {
    if (std::ranges::count(outcome.idle_tracers, i) == 0 &&
        std::ranges::count(result_.traced_by, tracers_[i]) == 0) {
      result_.traced_by.push_back(tracers_[i]);
    }
  }
  // Growing by doubling would leave holes in the heap, which add up over thousands of cases.
  if (result_.processes.empty()) result_.processes.reserve(measurements_left_);
  absorb(result_, std::move(outcome));
  measurements_left_ = measurements_for(rule_.shortfall());
}

results::Case Arm::summary() const {
  results::Case result = result_;
  summarize(result);
  return result;
}

results::Case& Arm::conclude() {
  if (next() != Next::nothing) {
    result_.status = Status::skipped;
    result_.message = unfinished_case;
  }
  summarize(result_);
  return result_;
}

void Arm::assess(results::Case& result, bool is_compared) const {
  const auto add = [&](const std::vector<results::Finding>& findings) {
    result.findings.insert(result.findings.end(), findings.begin(), findings.end());
  };
  add(gate::check_budgets(result, spec_.budgets));
  add(report::unread_warnings(result, spec_.benchmark.given));
  add(report::measurement_warnings(result, is_compared));
  report::describe_gpus(result);
  if (result.time && !spec_.benchmark.plugin->description.plugin.optimized) {
    add({{"debug-build", Severity::warning,
          "the plugin is a debug build, compiled without optimization; build it with -O2, or with "
          "CMAKE_BUILD_TYPE=Release"}});
  }
  if (result.time && !late_compilations_.empty() && !heard_compilations_) {
    add({{"compiled", Severity::warning,
          fmt::format("its times include compiling '{}', in timed sample {}; give it a longer "
                      "warm-up, or see what changes with --debug",
                      late_compilations_.front().name, late_compilations_.front().sample)}});
  }
  if (result.time && !result.traced_by.empty()) {
    add({{"traced", Severity::info,
          fmt::format("{} watched the timed samples, so they include its cost",
                      fmt::join(result.traced_by, ", "))}});
  }
}

}  // namespace harness::experiment
