// One case on two sides, to its rows in a comparison.
#pragma once

#include <vector>

#include "gate/policy.hpp"
#include "gate/sequential.hpp"

namespace harness::gate {

// A row for time, and one for each other metric that the case has. A side that lacks the case is
// null. `pairs` is given if their processes were measured in pairs.
std::vector<results::Compared> rows_of(const results::Case* was, const results::Case* is,
                                       const Policy& policy, double confidence,
                                       const PairRule* pairs = nullptr);

}  // namespace harness::gate
