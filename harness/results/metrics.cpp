#include "results/metrics.hpp"

#include <algorithm>
#include <cmath>

namespace harness::results {

std::map<std::string, Quantity, std::less<>> metrics_of(const Case& result) {
  std::map<std::string, Quantity, std::less<>> metrics;
  const auto add_time = [&](const char* name, const std::optional<Seconds>& time) {
    if (time) metrics[name] = {time->count(), "s"};
  };
  if (result.time) Time::statistics(*result.time, add_time);
  add_time("cpu_time", result.cpu_time);
  add_time("setup_time", result.setup_time);
  add_time("first_call_time", result.first_call_time);
  if (result.relative) metrics[std::string(relative_metric)] = {result.relative->ratio, ""};
  if (result.peak_memory)
    metrics["peak_memory"] = {static_cast<double>(result.peak_memory->count), "B"};
  for (const auto& [name, number] : result.counters) {
    const auto info = result.counter_info.find(name);
    metrics[std::string(counter_prefix) + name] = {
        number, info == result.counter_info.end() ? "" : info->second.unit};
  }
  return metrics;
}

std::vector<std::string> metric_names() {
  const Case full{.time = Time{},
                  .relative = Relative{},
                  .setup_time = Seconds(0),
                  .first_call_time = Seconds(0),
                  .cpu_time = Seconds(0),
                  .peak_memory = Bytes{}};
  std::vector<std::string> names;
  for (const auto& [name, quantity] : metrics_of(full)) names.push_back(name);
  return names;
}

std::optional<Quantity> read_metric(const Case& result, std::string_view metric) {
  const auto metrics = metrics_of(result);
  const auto found = metrics.find(metric);
  return found == metrics.end() ? std::nullopt : std::optional(found->second);
}

bool is_overloaded(const Case& result) {
  const auto utilization = result.counters.find(utilization_counter);
  return result.rules.rate && utilization != result.counters.end() && utilization->second >= 1;
}

std::uint64_t calls_to_settle(double utilization) {
  return static_cast<std::uint64_t>(
      std::min(1e12, 10 * utilization / std::pow(1 - utilization, 2)));
}

std::optional<double> tail_percentile(std::string_view metric) {
  if (metric == "p90") return 0.9;
  return metric == "p99" ? std::optional(0.99) : std::nullopt;
}

std::uint64_t samples_to_support(double percentile) {
  return static_cast<std::uint64_t>(std::ceil(std::log(0.01) / std::log(percentile)));
}

std::optional<TailBudget> tail_budget(const std::vector<Budget>& budgets) {
  std::optional<TailBudget> highest;
  for (const auto& [metric, is_minimum, limit] : budgets) {
    const auto percentile = tail_percentile(metric);
    if (percentile && !is_minimum && (!highest || *percentile > highest->percentile))
      highest = {*percentile, Seconds(limit.number)};
  }
  return highest;
}

}  // namespace harness::results
