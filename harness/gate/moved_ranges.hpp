// The ranges that explain a slower case.
#pragma once

#include "gate/verdict.hpp"

namespace harness::gate {

// Those that moved, the largest first. `whole` has the case's own times on that basis.
std::vector<results::RangeChange> moved_ranges(const results::Case& was, const results::Case& is,
                                               const Sides& whole, Basis basis, Ratio threshold);

}  // namespace harness::gate
