#include "experiment/case_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "experiment/long_run.hpp"

namespace harness::experiment {

CaseGroup::CaseGroup(std::vector<Arm> arms, bool one_at_a_time)
    : Group(std::move(arms), false, one_at_a_time) {
  std::map<std::string_view, std::size_t> arm_of;
  for (std::size_t arm = 0; arm < arms_.size(); ++arm) arm_of[arms_[arm].spec().id] = arm;
  for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
    if (const auto& id = arms_[arm].spec().baseline; id && arm_of.contains(*id))
      links_.push_back({arm, arm_of.at(*id)});
  }
}

// The third process runs long, unless the suite says how much to measure, or the first two made
// as many calls.
protocol::Plan CaseGroup::plan_for(const Arm& arm) const {
  const results::Rules& rules = arm.spec().rules;
  const auto call_time = arm.call_time();
  if (rounds() != 2 || !call_time || rules.span || rules.processes.fixed ||
      rules.samples.fixed > 1U || arm.so_far().processes.front().work_varies == true) {
    return arm.ordinary_plan();
  }
  auto plan = plan_long_run(*call_time, Seconds(0), long_run_limit(rules.max_time));
  if (!plan || arm.timed_calls() >= plan->calls) return arm.ordinary_plan();
  plan->tracks_memory = true;
  return *plan;
}

void CaseGroup::add_measurements(Replicate replicate) {
  std::vector<const ArmOutcome*> timed(arms_.size());
  for (const ArmOutcome& process : replicate.processes) {
    if (process.is_timed()) timed[process.arm] = &process;
  }
  for (auto& [arm, baseline, ratios] : links_) {
    if (timed[arm] == nullptr || timed[baseline] == nullptr) continue;
    const results::Process& other = timed[baseline]->outcome.process;
    const results::Process& own = timed[arm]->outcome.process;
    ratios.add(timed[baseline]->blocks, timed[arm]->blocks,
               other.work_varies == true || own.work_varies == true || other.service_time ||
                   own.service_time,
               other.is_long == true && own.is_long == true);
  }
  for (ArmOutcome& process : replicate.processes)
    arms_[process.arm].add_measurement(std::move(process.outcome));
  plan_measurements();
}

// Linked arms go on for the sake of their ratio, not of their own medians, and only while both have
// time left. An arm that has stopped never starts again, so processes with the same number are of
// the same replicate.
void CaseGroup::plan_measurements() {
  constexpr double no_limit = std::numeric_limits<double>::infinity();
  std::map<std::size_t, std::uint64_t> planned;
  for (const auto& [arm, baseline, ratios] : links_) {
    const Arm& own = arms_[arm];
    const Arm& other = arms_[baseline];
    if (!own.is_ok() || !other.is_ok() || !ratios.relative_to({})) continue;
    const bool both_ran =
        own.rule().processes() == rounds() && other.rule().processes() == rounds();
    const double shortfall = ratios.shortfall(own.spec().rules.precision, own.spec().budgets);
    const std::uint64_t together =
        both_ran ? std::min(own.measurements_for(shortfall), other.measurements_for(no_limit)) : 0;
    for (const std::size_t one : {arm, baseline})
      planned[one] = std::max({planned[one], together, arms_[one].measurements_for(0)});
  }
  for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
    if (planned.contains(arm)) arms_[arm].plan_measurements(planned.at(arm));
  }
}

void CaseGroup::work_out_results() {
  has_results_ = true;
  std::vector<results::Case*> cases;
  cases.reserve(arms_.size());
  for (Arm& arm : arms_) cases.push_back(&arm.conclude());
  std::vector<bool> is_compared(arms_.size());
  for (const auto& [arm, baseline, ratios] : links_) {
    results::Case& result = *cases[arm];
    const results::Case& other = *cases[baseline];
    if (!result.time) continue;
    if (other.time) result.relative = ratios.relative_to(other.id);
    if (!result.relative) {
      result.findings.push_back(
          {"baseline", results::Severity::warning,
           fmt::format("it has no ratio to its baseline '{}', {}", other.id,
                       other.time ? "since a time is 0" : "which has no time")});
      continue;
    }
    is_compared[arm] = is_compared[baseline] = true;
    std::ranges::move(ratios.warnings(result.rules.tolerated_margin(), arms_[arm].spec().budgets),
                      std::back_inserter(result.findings));
  }
  std::ranges::copy(notes_, std::back_inserter(cases.front()->findings));
  for (std::size_t arm = 0; arm < arms_.size(); ++arm)
    arms_[arm].assess(*cases[arm], is_compared[arm]);
}

std::vector<results::Update> CaseGroup::finish() {
  work_out_results();
  std::vector<results::Update> news;
  news.reserve(arms_.size());
  for (const Arm& arm : arms_) news.push_back({.id = arm.spec().id, .result = arm.so_far()});
  return news;
}

std::vector<results::Case> CaseGroup::take_results() {
  if (!has_results_) work_out_results();
  std::vector<results::Case> cases;
  cases.reserve(arms_.size());
  for (Arm& arm : arms_) cases.push_back(arm.take_result());
  return cases;
}

}  // namespace harness::experiment
