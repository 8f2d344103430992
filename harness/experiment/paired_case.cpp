#include "experiment/paired_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "experiment/long_run.hpp"
#include "gate/pair.hpp"
#include "gate/stored.hpp"

namespace harness::experiment {
namespace {

using results::Compared;
using results::Severity;

// A case's first share of time is its own, whatever the comparison's time limit.
constexpr Seconds share_of_time{10};
constexpr Seconds shortest_long_run{0.5};
constexpr Seconds one_turn{0.002};  // of a body that repeats its work

bool is_timed(const TriedCase* side) {
  return side != nullptr && ArmOutcome{.outcome = side->dry_run}.is_timed();
}

std::vector<Arm> arms_of(const gate::Both<const TriedCase*>& sides) {
  std::vector<Arm> arms;
  for (const TriedCase* side : sides) {
    if (side == nullptr) continue;
    arms.emplace_back(side->spec, side->folder).own_files = side->own_files;
    arms.back().lay_out = side->lay_out;
  }
  return arms;
}

std::vector<gate::Series> series_of(const gate::Both<const TriedCase*>& sides,
                                    const gate::Policy& policy) {
  std::vector<gate::Series> all;
  if (!is_timed(sides[0]) || !is_timed(sides[1])) return all;
  for (const gate::Metric& metric : policy.metrics) {
    const auto has_it = [&](const TriedCase* side) {
      return metric.name == "time" || gate::value_of(side->dry_run.process, metric.name);
    };
    if (metric.must_equal || !std::ranges::all_of(sides, has_it)) continue;
    all.emplace_back(metric.name, sides[0]->spec.threshold.value_or(policy.threshold),
                     gate::direction_of(metric, sides[0]->dry_run.counter_info));
  }
  return all;
}

Seconds cpu_time_of(const results::Case& result, bool is_long) {
  const std::vector<double> times = gate::per_process(
      result, is_long, [](const results::Process& process) { return process.cpu_time.count(); });
  return Seconds(times.empty() ? 0 : stats::median(times));
}

// Drop the noise warnings: pairing cancels that noise, and the interval shows what is left. The
// long pairs answer those about decay and leaks.
bool is_worth_saying(const results::Finding& finding) {
  constexpr auto answered =
      std::to_array<std::string_view>({"noise", "drift", "outliers", "warmup", "decay", "leak"});
  return finding.severity == Severity::error || (finding.severity == Severity::warning &&
                                                 std::ranges::count(answered, finding.check) == 0);
}

// What is wrong only on the base doesn't fail the gate.
void add_findings(const results::Case* was, const results::Case* is, Compared& row) {
  if (is == nullptr) return;
  std::ranges::copy_if(is->findings, std::back_inserter(row.findings), is_worth_saying);
  row.fails = row.fails ||
              std::ranges::count(row.findings, Severity::error, &results::Finding::severity) > 0;
  if (const std::string_view tail = base::trim(is->stderr_tail); !tail.empty())
    row.reason.append("\n").append(tail);
  if (was == nullptr) return;
  for (const results::Finding& finding : was->findings) {
    if (finding.severity != Severity::warning || !is_worth_saying(finding) ||
        std::ranges::count(is->findings, finding) > 0) {
      continue;
    }
    row.findings.push_back({finding.check, finding.severity, "on the base, " + finding.message});
  }
}

}  // namespace

Compared unfinished_row(const std::string& id) {
  return {.id = id,
          .fails = true,
          .reason = "the comparison was interrupted before this case finished"};
}

PairedCase::PairedCase(const gate::Both<const TriedCase*>& sides, const PairSettings& settings)
    : Group(arms_of(sides), true, settings.one_at_a_time),
      settings_(settings),
      is_pairing_(is_timed(sides[0]) && is_timed(sides[1])),
      rule_(series_of(sides, settings.policy), arms_.front().spec().rules, settings.tests) {
  if (is_pairing_ && sides[0]->dry_run.body_repeats && sides[1]->dry_run.body_repeats) {
    const Seconds slower =
        std::max(sides[0]->dry_run.call_time, sides[1]->dry_run.call_time).value_or(one_turn);
    calls_a_turn_ = static_cast<std::uint64_t>(std::clamp(one_turn / slower, 1.0, 1e7));
  }
  for (const std::size_t side : {0U, 1U}) {
    if (sides.at(side) == nullptr) continue;
    sides_.at(side) = side == 0 ? &arms_.front() : &arms_.back();
    // A dry run is no measurement, but it is all that a side needs if it times nothing, or if it is
    // a base with nothing to face.
    if (!is_timed(sides.at(side)) || (side == 0 && !is_pairing_))
      sides_.at(side)->add_measurement(sides.at(side)->dry_run);
  }
}

Forecast::Work PairedCase::work() const {
  Forecast::Work work = Group::work();
  work.left = sides_[1] == nullptr ? 0 : sides_[1]->processes_left();
  if (is_pairing_) work.left = 2 * rule_.pairs_left();
  return work;
}

// After the pairs, the new side's checkers. With no base to face, it gets the processes that its
// budgets are held against.
Step PairedCase::next() const {
  if (is_pairing_) return {{0, 1}};
  if (sides_[1] == nullptr || sides_[1]->next() == Arm::Next::nothing) return {};
  return {{arms_.size() - 1}, sides_[1]->next() == Arm::Next::check};
}

// Cases that are still undecided after a turn share what is left of the time limit.
bool PairedCase::gives_way(std::uint64_t turn) const {
  const results::Rules& rules = arms_.front().spec().rules;
  return is_pairing_ && !rules.has_own_max_time && !rules.processes.fixed &&
         rule_.pairs() > gate::min_pairs && rule_.next() == gate::PairRule::Next::pair &&
         !rule_.is_confirming() && rule_.spent() >= share_of_time * static_cast<double>(turn + 1);
}

void PairedCase::hurry() {
  if (!is_pairing_) return;
  rule_.cut_short();
  if (rule_.next() != gate::PairRule::Next::nothing) return;
  is_pairing_ = false;
  arms_.back().plan_measurements(0);
}

protocol::Plan PairedCase::plan_for(const Arm& arm) const {
  if (!is_pairing_) return arm.ordinary_plan();
  protocol::Plan plan{.purpose = protocol::Purpose::turns};
  const bool tracks_memory = rule_.find("peak_memory") != nullptr;
  if (tracks_memory) plan.calls = calls_a_turn_;  // or the faster side would make more
  if (const double percentile = highest_percentile(); percentile > 0) {
    // Each process's own percentile should have two samples beyond it.
    plan.samples = static_cast<std::uint64_t>(std::lround(2 / (1 - percentile)));
    const results::Rules& rules = arms_.front().spec().rules;
    plan.length = (rules.has_own_max_time ? rules.max_time : gate::default_case_time) / 24;
  }
  if (rule_.next() == gate::PairRule::Next::long_pair) plan = long_plan().value_or(plan);
  plan.tracks_memory = tracks_memory;
  return plan;
}

// Of those that are gated, or that the new side has a budget on. 0 if there is none.
double PairedCase::highest_percentile() const {
  double highest =
      results::tail_budget(arms_.back().spec().budgets).value_or(results::TailBudget{}).percentile;
  for (const gate::Metric& metric : settings_.policy.metrics)
    highest = std::max(highest, results::tail_percentile(metric.name).value_or(0));
  return highest;
}

std::optional<protocol::Plan> PairedCase::long_plan() const {
  const auto base = arms_.front().call_time();
  const auto changed = arms_.back().call_time();
  if (!base || !changed) return std::nullopt;
  const results::Rules& rules = arms_.front().spec().rules;
  const Seconds limit =
      long_run_limit(rules.has_own_max_time ? rules.max_time : gate::default_case_time);
  const Seconds call_time = std::max(*base, *changed);
  const auto plan =
      plan_long_run(call_time, rules.span.value_or(shortest_long_run), rules.span.value_or(limit));
  // A body that repeats its work starts afresh in each turn, so any longer run tells more.
  return plan || calls_a_turn_ == 0 ? plan : plan_long_run(call_time, limit, limit);
}

void PairedCase::add_measurements(Replicate replicate) {
  if (is_pairing_) return add_pair(std::move(replicate));
  Arm& changed = arms_.back();
  changed.add_measurement(std::move(replicate.processes.front().outcome));
  if (changed.spec().budgets.empty()) changed.plan_measurements(0);
}

void PairedCase::add_pair(Replicate pair) {
  const std::size_t first = pair.processes.front().arm;
  std::ranges::sort(pair.processes, {}, &ArmOutcome::arm);
  const ArmOutcome& was = pair.processes.front();
  const ArmOutcome& is = pair.processes.back();
  const bool is_whole = was.is_timed() && is.is_timed();
  if (is_whole && repeats_for_throttling(pair)) return;
  // A base that fails now and then mustn't undo what has been measured.
  const bool failed_late = rule_.pairs() >= gate::min_pairs && is_failure(was.outcome.status);
  if (failed_late) {
    rule_.end();
    notes_.push_back({"base", Severity::warning,
                      "the pairs ended early, with no confirmation, as the base failed: " +
                          was.outcome.message});
  }
  gate::Pair figures = is_whole ? figures_of(pair, first) : gate::Pair{};
  if (is_whole) {
    calls_ = std::max(calls_, std::min(was.outcome.timed_calls, is.outcome.timed_calls));
    disturbed_pairs_ += static_cast<std::uint64_t>(is_disturbed(pair));
  }
  for (ArmOutcome& side : pair.processes) {
    // Of a broken pair, only what broke it counts.
    if ((is_whole || !side.is_timed()) && (!failed_late || side.arm == 1))
      arms_[side.arm].add_measurement(std::move(side.outcome));
  }
  if (is_whole) {
    const auto plan = long_plan();
    figures.can_run_long =
        plan && plan->calls > std::min(arms_.front().timed_calls(), arms_.back().timed_calls());
    rule_.add(figures);
    if (rule_.pairs() == settings_.enough_pairs) rule_.end();
    if (rule_.next() != gate::PairRule::Next::nothing) return;
  }
  is_pairing_ = false;
  if (is_whole || failed_late) arms_.back().plan_measurements(0);
}

bool PairedCase::is_disturbed(const Replicate& pair) const {
  const auto& cpus = arms_.front().spec().rules.cpus;
  const auto usable = cpus ? static_cast<double>(cpus->size()) : settings_.cpus;
  return pair.others > usable / 4 * pair.elapsed &&
         !gate::is_undisturbed(pair.processes.front().blocks, pair.processes.back().blocks);
}

// A GPU that throttles all the time would never give a clean pair, so only a few more are dropped
// than were clean. And where it is one side's own work that throttles it, dropping those pairs
// would flatter that side. Pairs that are kept have their warning.
bool PairedCase::repeats_for_throttling(const Replicate& pair) {
  constexpr std::uint64_t spare_pairs = 3;
  constexpr int most_lopsided = 2;
  const auto throttled = [](const ArmOutcome& side) {
    return side.outcome.process.throttled_samples() > 0 ? 1 : 0;
  };
  const int on_base = throttled(pair.processes.front());
  const int on_new = throttled(pair.processes.back());
  if (on_base + on_new == 0) {
    ++unthrottled_pairs_;
    return false;
  }
  throttling_lead_ += on_new - on_base;
  if (repeated_pairs_ >= spare_pairs + unthrottled_pairs_ ||
      std::abs(throttling_lead_) > most_lopsided) {
    return false;
  }
  ++repeated_pairs_;
  return true;
}

gate::Pair PairedCase::figures_of(const Replicate& pair, std::size_t first) const {
  const ArmOutcome& was = pair.processes.front();
  const ArmOutcome& is = pair.processes.back();
  gate::Pair all{
      .is_long = is.outcome.process.is_long == true, .spent = pair.spent, .elapsed = pair.elapsed};
  for (const gate::Metric& metric : settings_.policy.metrics) {
    const std::string& name = metric.name;
    if (name == "time" && (was.outcome.process.service_time || is.outcome.process.service_time)) {
      all.figures[name] = gate::latencies_of(was.outcome.process, is.outcome.process);
    } else if (name == "time") {
      all.figures[name] = gate::times_of(was.blocks, is.blocks);
    } else if (name == "peak_memory") {
      all.figures[name] = gate::peaks_of(was.outcome, is.outcome);
    } else if (!all.is_long) {
      const auto before = gate::value_of(was.outcome.process, name);
      const auto after = gate::value_of(is.outcome.process, name);
      if (before && after) all.figures[name] = {*before, *after};
    }
  }
  for (auto& [name, figures] : all.figures) figures.first = gate::side_name(first);
  return all;
}

// For a small change both sides are interrupted alike, and so are calls far shorter than the turns
// that a kernel gives to processes.
void PairedCase::warn_of_contention(const results::Case& is) {
  constexpr double large_change = 1.25;
  constexpr Seconds seldom_interrupted{0.5e-3};
  Compared& row = rows_.front();
  const auto& [before, after, ratio, ci] = row.change;
  if (2 * disturbed_pairs_ <= rule_.pairs() || !ratio || is.timing != results::Timing::wall ||
      std::max(*ratio, 1 / *ratio) < large_change ||
      std::max(before, after) < seldom_interrupted.count()) {
    return;
  }
  row.findings.push_back(
      {"contention", Severity::warning,
       "the change may be overstated by more than its interval says: other processes were busy, "
       "they interrupt a longer call more often, and their time can't be told from this body's"});
}

std::vector<results::Update> PairedCase::finish() {
  gate::Both<results::Case> cases;
  gate::Both<const results::Case*> sides{};
  for (const std::size_t side : {0U, 1U}) {
    if (sides_.at(side) == nullptr) continue;
    cases.at(side) = sides_.at(side)->summary();
    sides_.at(side)->assess(cases.at(side), true);
    sides_.at(side)->take_result();  // frees its samples
    sides.at(side) = &cases.at(side);
  }
  rows_ = rows_of(sides[0], sides[1], settings_.policy, rule_.confidence(), &rule_);
  Compared& time = rows_.front();
  add_findings(sides[0], sides[1], time);
  warn_of_contention(cases[1]);
  std::ranges::copy(notes_, std::back_inserter(time.findings));
  if (repeated_pairs_ > 0) {
    time.findings.push_back(
        {"throttled", Severity::info,
         fmt::format("the GPU throttled, so {} of the pairs were repeated", repeated_pairs_)});
  }
  if (time.pairs) time.calls = calls_;
  const gate::Series* series = rule_.find("time");
  const bool by_long_run = time.by_mean && series != nullptr &&
                           series->judgement(rule_.confidence()).basis == gate::Basis::long_run;
  for (const std::size_t side : {0U, 1U})
    cpu_times_.at(side) = cpu_time_of(cases.at(side), by_long_run);
  return {{.id = id(), .compared = time}};
}

}  // namespace harness::experiment
