// Reads the `budgets` and `threshold` keys.
#pragma once

#include <optional>
#include <vector>

#include "results/metrics.hpp"
#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

std::vector<results::Budget> read_budgets(const Node& budgets, Diagnostics& diagnostics);
std::optional<Ratio> read_threshold(const Node& threshold, Diagnostics& diagnostics);

}  // namespace harness::suite
