// Reads the `measure` keys.
#pragma once

#include "results/rules.hpp"
#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

// Lays the keys of the map `measure` over `rules`.
void apply_measure(const Node& measure, results::Rules& rules, Diagnostics& diagnostics);

Names measure_keys();

}  // namespace harness::suite
