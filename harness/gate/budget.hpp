// Holding a case to its budgets.
#pragma once

#include <vector>

#include "results/metrics.hpp"

namespace harness::gate {

// An error for each budget that the case breaks, or that names nothing that it measured.
std::vector<results::Finding> check_budgets(const results::Case& result,
                                            const std::vector<results::Budget>& budgets);

}  // namespace harness::gate
