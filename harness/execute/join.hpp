// Joins the shards of one whole, in any order. parts.hpp says whether that is what they are.
#pragma once

#include <vector>

#include "results/comparison.hpp"

namespace harness::execute {

// The cases come in the suite's order, each with its machine. The analyzers are yet to run.
results::Results join(std::vector<results::Results> parts);

// Throws std::invalid_argument for a gated metric that no shard measured.
results::Comparison join(std::vector<results::Comparison> parts);

}  // namespace harness::execute
