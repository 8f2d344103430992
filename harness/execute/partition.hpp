// Assigns cases to shards. It looks at nothing but its arguments, so every machine comes to the
// same plan.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/groups.hpp"
#include "results/shard.hpp"

namespace harness::execute {

// The cases in each of `together` share a shard. The largest group goes first, and each to the
// shard that has the fewest cases so far (Graham's longest-processing-time rule). Shards that stay
// empty are the last ones.
std::vector<results::Placement> partition(const std::vector<std::string>& ids,
                                          const std::vector<base::Group>& together,
                                          std::uint64_t count);

}  // namespace harness::execute
