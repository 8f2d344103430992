// From profiles to the boxes of a flame graph.
#pragma once

#include <vector>

#include "results/profile.hpp"

namespace harness::results {

// The stacks of both, merged, without frames too thin to draw. `before` may be empty.
std::vector<FlameNode> flame_nodes(const Profile& before, const Profile& after);

}  // namespace harness::results
