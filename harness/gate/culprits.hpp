// From a profile of each side to the code that made a case slower.
#pragma once

#include <vector>

#include "gate/both.hpp"
#include "results/profile.hpp"

namespace harness::gate {

// Scales its stacks so that they add up to `total`. The two profiles are taken one after the other,
// so only their shares can be trusted, and the totals come from the pairs.
void scale_to(results::Profile& profile, double total);

// The largest first. None if no frame of the user's own grew by more than noise.
std::vector<results::Culprit> find_culprits(const Both<results::Profile>& profiles);

}  // namespace harness::gate
