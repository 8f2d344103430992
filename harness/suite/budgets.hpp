// Reads the `budgets` and `threshold` keys.
#pragma once

#include <optional>
#include <vector>

#include "results/metrics.hpp"
#include "suite/mistakes.hpp"
#include "suite/node.hpp"

namespace harness::suite {

std::vector<results::Budget> read_budgets(const Node& budgets, Mistakes& mistakes);
std::optional<Ratio> read_threshold(const Node& threshold, Mistakes& mistakes);

}  // namespace harness::suite
