#include "gate/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "results/metrics.hpp"

namespace harness::gate {
namespace {

using results::Better;
using results::Case;
using results::Compared;
using results::Process;
using results::RangeTimes;
using results::Status;
using results::Verdict;

std::vector<double> per_process(const Case& result, const auto& value_of) {
  std::vector<double> values;
  for (const Process& process : result.processes) {
    if (const std::optional<double> number = value_of(process)) values.push_back(*number);
  }
  return values;
}

std::vector<double> means_of(const Case& result) {
  return per_process(result, [](const Process& process) { return stats::mean(process.samples); });
}

std::vector<double> of_range(const Case& result, const results::Range& wanted,
                             const auto& value_of) {
  return per_process(result, [&](const Process& process) {
    const auto range = std::ranges::find(process.ranges, wanted.times.path, &RangeTimes::path);
    return range == process.ranges.end() ? 0.0 : value_of(*range);
  });
}

// Ranges are collected after the interleaved blocks, one side at a time. So that drift between
// the two doesn't count, a pair's are taken as shares of its own times.
Sides range_sides(const Case& was, const Case& is, const results::Range& range, const Sides& whole,
                  Ratio RangeTimes::* share) {
  const auto side = [&](const Case& result, const std::vector<double>& times) {
    if (!whole.paired)
      return of_range(result, range, [](const auto& one) { return one.mean.count(); });
    auto values = of_range(result, range, [&](const auto& one) { return (one.*share).fraction; });
    std::ranges::transform(values, times, values.begin(), std::multiplies{});
    return values;
  };
  return {side(was, whole.before), side(is, whole.after), whole.paired};
}

// They explain a verdict and don't make one, so a plain 95% interval will do.
void add_moved_ranges(const Case& was, const Case& is, const Sides& whole,
                      Ratio RangeTimes::* share, Compared& row) {
  for (const results::Range& range : is.ranges) {
    const Sides sides = range_sides(was, is, range, whole, share);
    const Verdict verdict =
        judge(sides, 0.95, whole.paired ? row.threshold : Ratio{0}, Better::lower).verdict;
    if (verdict == Verdict::slower || verdict == Verdict::faster)
      row.ranges.push_back({range.name, estimate(sides, 0.95)});
  }
  std::ranges::stable_sort(row.ranges, {}, [](const results::RangeChange& range) {
    return range.change.before.value_or(0) - range.change.after.value_or(0);
  });
}

void weigh(const Sides& sides, Better better, Compared& row) {
  const Judgement judgement = judge(sides, row.confidence, row.threshold, better);
  row.verdict = judgement.verdict;
  row.reason = judgement.reason;
  row.change = estimate(sides, row.confidence);
  if (!sides.paired) return;
  row.pairs = sides.before.size();
  auto& pairs = row.per_pair.emplace();
  for (std::size_t i = 0; i < sides.before.size(); ++i)
    pairs.push_back({sides.before[i], sides.after[i]});
}

// A median misses a stall on every tenth call, so the mean can make a case slower too.
void weigh_time(const Case& was, const Case& is, const Times& times, Compared& row) {
  weigh(times.typical, Better::lower, row);
  const results::Change mean = estimate(times.mean, row.confidence);
  row.mean = mean;
  for (std::size_t i = 0; row.per_pair && i < row.per_pair->size(); ++i) {
    (*row.per_pair)[i].mean_before = times.mean.before[i];
    (*row.per_pair)[i].mean_after = times.mean.after[i];
  }
  if (row.verdict == Verdict::slower)
    return add_moved_ranges(was, is, times.typical, &RangeTimes::median_share, row);

  const Verdict verdict = judge(times.mean, row.confidence, row.threshold, Better::lower).verdict;
  if (verdict == Verdict::slower) {
    row.verdict = Verdict::slower;
    row.by_mean = true;
    row.reason =
        fmt::format("the mean is {} higher though the typical time may not be, so some calls stall",
                    results::format(Ratio{mean.ratio.value_or(1) - 1}));
    add_moved_ranges(was, is, times.mean, &RangeTimes::share, row);
  } else if (verdict == Verdict::inconclusive && row.reason.empty()) {
    row.reason = "the mean is undecided";
  }
}

void weigh_metric(const Case& was, const Case& is, const Metric& metric, const Times* paired,
                  Compared& row) {
  Sides sides{values_of(was, metric.name), values_of(is, metric.name)};
  if (const auto quantity = read_metric(is, metric.name)) {
    row.unit = quantity->unit;
    // A counter that some processes left out has lost its pairing.
    sides.paired = paired != nullptr && sides.before.size() == was.processes.size() &&
                   sides.after.size() == is.processes.size();
    weigh(sides, direction_of(metric, was), row);
  } else {
    weigh_time(was, is, paired != nullptr ? *paired : Times{sides, {means_of(was), means_of(is)}},
               row);
  }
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

}  // namespace

double confidence_for(double tests) { return 1 - (2 * false_alarm_rate / std::max(1.0, tests)); }

std::vector<double> values_of(const Case& result, const std::string& metric) {
  if (result.status != Status::ok) return {};
  if (metric == "time") return results::process_medians(result.processes);
  const auto overall = read_metric(result, metric);
  if (!overall) return {};
  // What a case reports without timing anything is a fact, and so has no spread.
  if (result.processes.empty()) return {overall->number, overall->number};
  return per_process(result, [&](const Process& process) -> std::optional<double> {
    if (!metric.starts_with(results::counter_prefix))
      return static_cast<double>(process.peak_memory.count);
    const auto counter = process.counters.find(metric.substr(results::counter_prefix.size()));
    return counter == process.counters.end() ? std::nullopt : std::optional(counter->second);
  });
}

Better direction_of(const Metric& metric, const Case& result) {
  if (metric.better != Better::neither) return metric.better;
  if (!metric.name.starts_with(results::counter_prefix)) return Better::lower;
  const auto info = result.counter_info.find(metric.name.substr(results::counter_prefix.size()));
  if (info != result.counter_info.end() && info->second.better != Better::neither)
    return info->second.better;
  throw std::invalid_argument(fmt::format(
      "{0} doesn't say which way is better; write --metric {0}:lower or :higher", metric.name));
}

std::vector<Compared> rows_of(const Case* was, const Case* is, const Policy& policy,
                              double confidence, const Times* paired) {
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
    if (const auto judgement = one_sided(was, is, metric.name)) {
      row.verdict = judgement->verdict;
      row.reason = judgement->reason;
    } else {
      weigh_metric(*was, *is, metric, paired, row);
    }
    const bool was_skipped = is != nullptr && is->status == Status::skipped;
    row.fails = row.verdict == Verdict::slower || row.verdict == Verdict::failed ||
                (row.verdict == Verdict::missing && !policy.allow_missing) ||
                (policy.strict && (row.verdict == Verdict::inconclusive || was_skipped));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace harness::gate
