#include "gate/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "results/metrics.hpp"

namespace harness::gate {
namespace {

using results::Better;
using results::counter_prefix;
using results::Process;

const std::map<std::string, Seconds Process::*>& process_times() {
  static const std::map<std::string, Seconds Process::*> times{
      {"cpu_time", &Process::cpu_time},
      {"first_call_time", &Process::first_call_time},
      {"setup_time", &Process::setup_time}};
  return times;
}

}  // namespace

Metric parse_metric(std::string text) {
  Metric metric{.must_equal = text.starts_with(counter_prefix) && text.ends_with(":equal")};
  if (text.ends_with(":lower")) metric.better = Better::lower;
  if (text.ends_with(":higher")) metric.better = Better::higher;
  if (metric.must_equal || metric.better != Better::neither) text.erase(text.rfind(':'));
  if (text != "peak_memory" && !process_times().contains(text) && !results::tail_percentile(text) &&
      !text.starts_with(counter_prefix)) {
    throw std::invalid_argument(
        fmt::format("--metric must be p90, p99, peak_memory, cpu_time, setup_time, first_call_time "
                    "or counters.NAME, not '{}'; time is always compared",
                    text));
  }
  metric.name = std::move(text);
  return metric;
}

std::optional<double> value_of(const Process& process, const std::string& metric) {
  if (metric == "peak_memory") return static_cast<double>(process.peak_memory.count);
  if (process_times().contains(metric)) return (process.*process_times().at(metric)).count();
  if (metric == "service_time")
    return process.service_time ? std::optional(process.service_time->count()) : std::nullopt;
  if (const auto percentile = results::tail_percentile(metric)) {
    if (process.samples.empty()) return std::nullopt;
    std::vector<double> sorted = process.samples;
    std::ranges::sort(sorted);
    return stats::quantile_of_sorted(sorted, *percentile);
  }
  const auto counter = process.counters.find(metric.substr(counter_prefix.size()));
  return counter == process.counters.end() ? std::nullopt : std::optional(counter->second);
}

std::vector<double> values_of(const results::Case& result, const std::string& metric) {
  if (result.status != results::Status::ok) return {};
  if (metric == "time") return results::process_medians(result.processes);
  const auto overall = read_metric(result, metric);
  if (!overall && metric != "service_time") return {};  // which only processes have
  // What a case reports without timing anything is a fact, and so has no spread.
  if (overall && result.processes.empty()) return {overall->number, overall->number};
  std::vector<double> values;
  for (const Process& process : result.processes) {
    if (const auto number = value_of(process, metric)) values.push_back(*number);
  }
  return values;
}

Better direction_of(const Metric& metric,
                    const std::map<std::string, results::CounterInfo>& counters) {
  if (metric.better != Better::neither || metric.must_equal) return metric.better;
  if (!metric.name.starts_with(counter_prefix)) return Better::lower;
  const auto info = counters.find(metric.name.substr(counter_prefix.size()));
  if (info != counters.end() && info->second.better != Better::neither) return info->second.better;
  throw std::invalid_argument(fmt::format(
      "{0} doesn't say which way is better; write --metric {0}:lower, :higher or :equal",
      metric.name));
}

}  // namespace harness::gate
