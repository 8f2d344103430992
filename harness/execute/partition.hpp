// Assigns cases to shards. It looks at nothing but its arguments, so every machine comes to the
// same plan.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/shard.hpp"

namespace harness::execute {

// The positions of cases that must share a shard. Groups that have a case in common are merged.
using Group = std::vector<std::size_t>;

// The largest group goes first, and each to the shard that has the fewest cases so far (Graham's
// longest-processing-time rule). Shards that stay empty are the last ones.
std::vector<results::Placement> partition(const std::vector<std::string>& ids,
                                          const std::vector<Group>& together, std::uint64_t count);

}  // namespace harness::execute
