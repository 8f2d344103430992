#include "gate/budget.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace harness::gate {
namespace {

std::optional<std::string> breach(const results::Case& result, const results::Budget& budget) {
  const auto measured = read_metric(result, budget.metric);
  if (!measured) {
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
