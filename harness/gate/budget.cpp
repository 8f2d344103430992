#include "gate/budget.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace harness::gate {
namespace {

std::optional<std::string> breach(const results::Case& result, const results::Budget& budget) {
  const auto measured = read_metric(result, budget.metric);
  if (!measured && budget.metric == results::relative_metric) {
    return "it has no ratio for its relative budget: its baseline has no time, or 'exclude', --set "
           "or "
           "--var has left it none";
  }
  if (!measured) {
    const std::string counter = budget.metric.substr(budget.metric.find('.') + 1);
    if (std::ranges::count(results::system_counters, counter) > 0 && !result.rules.counters)
      return fmt::format("the budget on '{}' needs the rule `counters: [{}]` under 'measure'",
                         budget.metric, counter);
    std::vector<std::string> known;
    for (const auto& [name, quantity] : metrics_of(result)) known.push_back(name);
    return fmt::format("the budget names '{}', which this case didn't measure; it has {}",
                       budget.metric, fmt::join(known, ", "));
  }
  const std::string shown = results::format(measured->number, measured->unit);
  if (!budget.limit.unit.empty() && budget.limit.unit != measured->unit) {
    return fmt::format("{} is {}, which can't be held against its budget of {}", budget.metric,
                       shown, results::format(budget.limit.number, budget.limit.unit));
  }
  const bool is_latency = measured->unit == "s" && !budget.metric.ends_with("_time") &&
                          !budget.metric.starts_with(results::counter_prefix);
  if (is_latency && !budget.is_minimum && results::is_overloaded(result))
    return fmt::format("{} can't keep its budget, as it grows for as long as that rate lasts",
                       budget.metric);
  const bool holds = budget.is_minimum ? measured->number >= budget.limit.number
                                       : measured->number <= budget.limit.number;
  if (holds) return std::nullopt;
  return fmt::format("{} is {}, {} its budget of {}", budget.metric, shown,
                     budget.is_minimum ? "below" : "above",
                     results::format(budget.limit.number, measured->unit));
}

// Of a budget that holds.
std::optional<std::string> doubt(const results::Case& result, const results::Budget& budget) {
  const auto percentile = results::tail_percentile(budget.metric);
  if (!percentile || budget.is_minimum) return std::nullopt;
  std::uint64_t samples = 0;
  for (const results::Process& process : result.processes) samples += process.samples.size();
  const std::uint64_t needed = results::samples_to_support(*percentile);
  if (samples >= needed) return std::nullopt;
  return fmt::format(
      "{} keeps its budget on only {} samples, and it takes {} to show that; raise {}",
      budget.metric, samples, needed,
      result.rules.samples.fixed ? "'samples'" : "'max_time', or set 'samples'");
}

}  // namespace

std::vector<results::Finding> check_budgets(const results::Case& result,
                                            const std::vector<results::Budget>& budgets) {
  std::vector<results::Finding> findings;
  if (result.status != results::Status::ok) return findings;
  for (const results::Budget& budget : budgets) {
    if (auto message = breach(result, budget)) {
      findings.push_back({"budget", results::Severity::error, std::move(*message)});
    } else if (auto why = doubt(result, budget)) {
      findings.push_back({"few-samples", results::Severity::warning, std::move(*why)});
    }
  }
  return findings;
}

}  // namespace harness::gate
