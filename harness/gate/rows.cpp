#include "gate/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gate/differences.hpp"
#include "gate/moved_ranges.hpp"
#include "gate/stored.hpp"
#include "results/metrics.hpp"

namespace harness::gate {
namespace {

using results::Case;
using results::Compared;
using results::Status;
using results::Verdict;

void add_reason(Compared& row, const std::string& reason) {
  row.reason += (row.reason.empty() ? "" : "; ") + reason;
}

// The shorter side's fastest samples more often escape the timer's interrupts, which overstates a
// change a little. It does so in every pair, so no number of them would show it.
void allow_for_bias(results::Change& change) {
  constexpr double share_of_change = 0.05;
  constexpr double at_most = 0.02;
  if (!change.ratio || !change.ci) return;
  const double bias = std::clamp(share_of_change * std::log(*change.ratio), -at_most, at_most);
  double& nearer_end = bias > 0 ? change.ci->low : change.ci->high;
  // It can't have made a change of no change, so an end that excludes that still does.
  const double moved = nearer_end * std::exp(-bias);
  nearer_end = (moved > 1) == (nearer_end > 1) ? moved : std::sqrt(nearer_end);
}

void weigh(const Case& was, const Case& is, const Metric& metric, const PairRule* pairs,
           Compared& row) {
  const Series* series = pairs == nullptr ? nullptr : pairs->find(metric.name);
  const Figures figures =
      series != nullptr ? series->figures() : stored_figures(was, is, metric.name);
  const Judgement judgement =
      series != nullptr
          ? series->judgement(row.confidence)
          : judge(figures, {row.confidence, row.threshold, direction_of(metric, was.counter_info)});
  row.verdict = judgement.verdict;
  row.reason = judgement.reason;
  if (figures.value.before.empty()) return;
  if (series != nullptr) series->list_pairs(row);
  if (row.verdict == Verdict::inconclusive) {
    const std::string advice =
        series != nullptr ? pairs->advice(judgement.needed) : stored_advice(judgement.needed);
    if (!advice.empty()) add_reason(row, advice);
  }
  const bool is_time = metric.name == "time";
  const bool by_long_run = judgement.basis == Basis::long_run;
  row.change = estimate(by_long_run && !is_time ? figures.long_run : figures.value, row.confidence);
  if (!is_time) return;
  if (series == nullptr && !was.use.empty() && !is.use.empty())
    row.calls = std::min(most_calls(was), most_calls(is));
  if (series != nullptr && is.timing != results::Timing::reported) allow_for_bias(row.change);
  if (const Sides& mean = by_long_run ? figures.long_run : figures.mean; !mean.before.empty())
    row.mean = estimate(mean, row.confidence);
  if (row.verdict != Verdict::slower) return;
  row.by_mean = judgement.basis != Basis::value;
  // A latency is more than the sum of its ranges, so they can't be taken as shares of it.
  row.ranges = moved_ranges(was, is, is.rules.rate ? Sides{} : figures.of(judgement.basis),
                            judgement.basis, row.threshold);
}

// A checksum has no noise, so one process that differs is enough.
void weigh_equality(const Case& was, const Case& is, const Metric& metric, Compared& row) {
  const std::vector<double> before = values_of(was, metric.name);
  const std::vector<double> after = values_of(is, metric.name);
  const std::set<double> expected(before.begin(), before.end());
  const auto stray =
      std::ranges::find_if(after, [&](double value) { return !expected.contains(value); });
  row.must_equal = true;
  row.threshold = {0};
  row.change = {before.front(), stray == after.end() ? after.front() : *stray};
  row.verdict = stray == after.end() ? Verdict::same : Verdict::slower;
  if (expected.size() > 1) {
    row.verdict = Verdict::inconclusive;
    row.reason = "it varies between the base's own processes; have it depend on the input alone";
    row.uncompared = row.reason;
  } else if (stray != after.end()) {
    row.reason = fmt::format("it must stay equal, but was {} and is {}", before.front(), *stray);
  }
}

void add_growth(const Case& was, const Case& is, Compared& row) {
  const auto before = growth_of(was);
  const auto after = growth_of(is);
  if (!before || !after) return;
  row.growth = {*before, *after};
  if (*after <= *before * 1.1) return;
  add_reason(row, fmt::format("it grows by {} a call, and on the base by {}",
                              results::format(*after, "B"), results::format(*before, "B")));
}

// A process that has no sample beyond the percentile can't show that it stayed the same.
void doubt_tail(const Case& was, const Case& is, double percentile, Compared& row) {
  const auto needed = static_cast<std::size_t>(std::lround(1 / (1 - percentile)));
  std::size_t fewest = needed;
  for (const Case* side : {&was, &is}) {
    for (const results::Process& process : side->processes)
      fewest = std::min(fewest, process.samples.size());
  }
  if (row.verdict != Verdict::same || fewest == needed) return;
  row.verdict = Verdict::inconclusive;
  add_reason(row, fmt::format(
                      "a process took only {} samples, and this percentile needs {}; set 'samples'",
                      fewest, needed));
}

// The verdict on a case that wasn't measured on both sides, if it is one.
std::optional<Judgement> one_sided(const Case* was, const Case* is, const std::string& metric) {
  if (is == nullptr)
    return {{Verdict::missing, "it isn't in the new run; --allow-missing lets a rename through"}};
  if (is_failure(is->status)) return {{Verdict::failed, is->message}};
  if (is->status == Status::skipped) return {{Verdict::skipped, is->message}};
  if (was == nullptr) return {{Verdict::added}};
  if (was->status != Status::ok) {
    return {{Verdict::added, fmt::format("on the base it was '{}': {}", value::name_of(was->status),
                                         was->message)}};
  }
  const bool had = !values_of(*was, metric).empty();
  const bool has = !values_of(*is, metric).empty();
  if (had && has) return std::nullopt;
  if (had) return {{Verdict::missing, "the new run didn't measure it"}};
  if (has) return {{Verdict::added, "the base didn't measure it"}};
  return {{Verdict::skipped, "it only reports facts"}};
}

// A case's failure is reported on its time row only, so that other metrics don't repeat it.
bool has_row(const Case* was, const Case* is, const std::string& metric) {
  if (metric == "time") return true;
  const auto is_ok = [](const Case* side) { return side != nullptr && side->status == Status::ok; };
  return is_ok(was) && is_ok(is) &&
         !(values_of(*was, metric).empty() && values_of(*is, metric).empty());
}

// A case that is new, or that is skipped on both sides, has nothing to be compared with.
std::optional<std::string> why_uncompared(const Case* was, const Case* is, const Policy& policy) {
  if (was == nullptr || is == nullptr || is_failure(is->status)) return std::nullopt;
  if (is_failure(was->status)) return "its base is broken";
  if (was->status != is->status)
    return was->status == Status::ok ? "only the new side skipped it" : "only the base skipped it";
  if (was->status != Status::ok) return std::nullopt;
  if (is->time && !was->time) return "its base timed nothing";
  std::vector<std::string> changes;
  for (auto& [name, change] : work_differences(*was, *is)) {
    if (!policy.varied.contains(name)) changes.push_back(std::move(change));
  }
  if (changes.empty()) return std::nullopt;
  return fmt::format("the sides do different work: {}", fmt::join(changes, ", "));
}

// An overloaded queue's latency says only how long it ran, and `rate: max` gives each side its own.
bool has_incomparable_latency(const Case& was, const Case& is, const std::string& metric) {
  if ((metric != "time" && !results::tail_percentile(metric)) || !was.rules.rate || !is.rules.rate)
    return false;
  if (values_of(was, "service_time").empty() || values_of(is, "service_time").empty()) return false;
  return was.rules.rate->is_max() || is.rules.rate->is_max() || results::is_overloaded(was) ||
         results::is_overloaded(is);
}

void fill_in(const Case* was, const Case* is, const Metric& metric, const PairRule* pairs,
             Compared& row) {
  if (const auto judgement = one_sided(was, is, metric.name)) {
    row.verdict = judgement->verdict;
    row.reason = judgement->reason;
    return;
  }
  if (const auto quantity = read_metric(*is, metric.name)) row.unit = quantity->unit;
  if (metric.must_equal) return weigh_equality(*was, *is, metric, row);
  if (has_incomparable_latency(*was, *is, metric.name)) {
    weigh(*was, *is, {.name = "service_time", .better = results::Better::lower}, nullptr, row);
    return add_reason(
        row,
        "this is a call's own time, as latencies under overload or `rate: max` can't be compared");
  }
  weigh(*was, *is, metric, pairs, row);
  if (metric.name == "peak_memory") add_growth(*was, *is, row);
  if (const auto percentile = results::tail_percentile(metric.name))
    doubt_tail(*was, *is, *percentile, row);
}

}  // namespace

std::vector<Compared> rows_of(const Case* was, const Case* is, const Policy& policy,
                              double confidence, const PairRule* pairs) {
  std::vector<Compared> rows;
  for (const Metric& metric : policy.metrics) {
    if (!has_row(was, is, metric.name)) continue;
    Compared row{.metric = metric.name, .confidence = confidence, .threshold = policy.threshold};
    if (was != nullptr) {
      row.id = was->id;
      row.threshold = was->threshold.value_or(policy.threshold);
    }
    if (is != nullptr) {
      row.id = is->id;
      row.sample_input = is->sample_input;
    }
    fill_in(was, is, metric, pairs, row);
    if (pairs != nullptr) row.confidence = pairs->confidence_wherever_it_stops();
    if (metric.name == "time") row.uncompared = why_uncompared(was, is, policy);
    const bool was_skipped = is != nullptr && is->status == Status::skipped;
    row.fails = row.verdict == Verdict::slower || row.verdict == Verdict::failed ||
                (row.verdict == Verdict::missing && !policy.allow_missing) ||
                (row.uncompared && policy.require_compared) ||
                (policy.strict && (row.verdict == Verdict::inconclusive || was_skipped));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace harness::gate
