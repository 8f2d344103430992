#include "results/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace harness::stats {

value::Value to_value(const Interval& interval) { return value::List{interval.low, interval.high}; }

void from_value(const value::Value& value, Interval& interval) {
  const auto ends = value::decode<std::vector<double>>(value);
  if (ends.size() != 2) value::detail::mismatch("two numbers");
  interval = {ends[0], ends[1]};
}

}  // namespace harness::stats

namespace harness::results {
namespace {

// Every process repeats what the first one said, so only what is new is kept.
template <class T, class Key = std::identity>
void add_new(std::vector<T>& all, std::vector<T>& more, Key key = {}) {
  const auto known = static_cast<std::ptrdiff_t>(all.size());
  for (T& item : more) {
    const auto end = all.begin() + known;
    if (std::ranges::find(all.begin(), end, std::invoke(key, item), key) == end) {
      all.push_back(std::move(item));
    }
  }
}

Seconds median_of(const std::vector<Process>& processes, Seconds Process::* member) {
  std::vector<double> values;
  values.reserve(processes.size());
  for (const Process& process : processes) values.push_back((process.*member).count());
  return Seconds(stats::median(values));
}

Time time_of(const std::vector<Process>& processes) {
  std::vector<double> all;
  for (const Process& process : processes) {
    all.insert(all.end(), process.samples.begin(), process.samples.end());
  }
  std::ranges::sort(all);
  const auto at = [&](double fraction) {
    return Seconds(stats::quantile_of_sorted(all, fraction));
  };
  const std::vector<double> medians = process_medians(processes);
  return {.median = Seconds(stats::median(medians)),
          .mean = Seconds(stats::mean(all)),
          .stddev = Seconds(stats::stddev(all)),
          .min = at(0),
          .max = at(1),
          .p10 = at(0.1),
          .p90 = at(0.9),
          .p99 = at(0.99),
          .ci95 = stats::median_interval(medians)};
}

// In the order first seen. A process that never entered a range counts as 0 for it.
std::vector<Range> ranges_of(const std::vector<Process>& processes) {
  const auto count = static_cast<double>(processes.size());
  std::vector<Range> ranges;
  std::vector<std::vector<double>> medians;
  std::map<std::vector<std::string>, std::size_t> index_of;
  for (const Process& process : processes) {
    for (const RangeTimes& times : process.ranges) {
      const auto [entry, is_new] = index_of.try_emplace(times.path, ranges.size());
      if (is_new) {
        ranges.push_back(
            {.name = fmt::format("{}", fmt::join(times.path, "/")), .times = {.path = times.path}});
        medians.emplace_back();
      }
      RangeTimes& total = ranges[entry->second].times;
      total.calls += times.calls;
      total.mean += times.mean / count;
      total.share.fraction += times.share.fraction / count;
      total.median_share.fraction += times.median_share.fraction / count;
      medians[entry->second].push_back(times.median.count());
    }
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    medians[i].resize(processes.size(), 0.0);
    ranges[i].times.calls /= count;
    ranges[i].times.median = Seconds(stats::median(medians[i]));
    ranges[i].ci95 = stats::median_interval(medians[i]);
  }
  return ranges;
}

std::map<std::string, double> counters_of(const std::vector<Process>& processes) {
  std::map<std::string, std::vector<double>> values;
  for (const Process& process : processes) {
    for (const auto& [name, number] : process.counters) values[name].push_back(number);
  }
  std::map<std::string, double> medians;
  for (const auto& [name, numbers] : values) medians[name] = stats::median(numbers);
  return medians;
}

}  // namespace

std::optional<Ratio> Time::margin() const {
  if (!ci95) return std::nullopt;
  return Ratio{median.count() > 0 ? ci95->half_width() / median.count() : 0};
}

void absorb_notes(Case& result, Outcome& outcome) {
  if (outcome.status != Status::ok) {
    result.status = outcome.status;
    result.message = std::move(outcome.message);
    result.stderr_tail = std::move(outcome.stderr_tail);
  }
  if (outcome.sample_input) result.sample_input = std::move(outcome.sample_input);
  if (outcome.libraries) result.libraries = std::move(outcome.libraries);
  add_new(result.params_read, outcome.params_read);
  add_new(result.findings, outcome.findings);
  add_new(result.sections, outcome.sections, &Section::title);
}

void absorb(Case& result, Outcome outcome) {
  const bool timed = !outcome.process.samples.empty();
  if (outcome.status == Status::ok && !timed && !result.processes.empty()) {
    outcome.status = Status::failed;
    outcome.message = "called measure() in some processes but not in others";
  }
  absorb_notes(result, outcome);
  if (outcome.status != Status::ok) return;
  result.timing = outcome.timing;
  result.counter_info.merge(outcome.counter_info);
  result.peak_memory = std::max(result.peak_memory.value_or(Bytes{}), outcome.process.peak_memory);
  if (timed) {
    result.processes.push_back(std::move(outcome.process));
  } else {
    result.counters = std::move(outcome.process.counters);
  }
}

void summarize(Case& result) {
  if (result.status != Status::ok) {
    result.peak_memory.reset();
    result.counters.clear();
    result.counter_info.clear();
    return;
  }
  if (result.processes.empty()) return;
  result.time = time_of(result.processes);
  result.setup_time = median_of(result.processes, &Process::setup_time);
  result.first_call_time = median_of(result.processes, &Process::first_call_time);
  result.cpu_time = median_of(result.processes, &Process::cpu_time);
  result.counters = counters_of(result.processes);
  result.ranges = ranges_of(result.processes);
}

std::vector<double> process_medians(const std::vector<Process>& processes) {
  std::vector<double> medians;
  medians.reserve(processes.size());
  for (const Process& process : processes) medians.push_back(stats::median(process.samples));
  return medians;
}

}  // namespace harness::results
