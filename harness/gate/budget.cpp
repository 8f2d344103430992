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
  const bool holds = budget.is_minimum ? measured->number >= budget.limit.number
                                       : measured->number <= budget.limit.number;
  if (holds) return std::nullopt;
  return fmt::format("{} is {}, {} its budget of {}", budget.metric, shown,
                     budget.is_minimum ? "below" : "above",
                     results::format(budget.limit.number, measured->unit));
}

}  // namespace

std::vector<results::Finding> check_budgets(const results::Case& result,
                                            const std::vector<results::Budget>& budgets) {
  std::vector<results::Finding> findings;
  if (result.status != results::Status::ok) return findings;
  for (const results::Budget& budget : budgets) {
    if (auto message = breach(result, budget)) {
      findings.push_back({"budget", results::Severity::error, std::move(*message)});
    }
  }
  return findings;
}

}  // namespace harness::gate
