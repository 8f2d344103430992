// The `baseline` key: which case each case is compared with.
#pragma once

#include <string>
#include <vector>

#include "base/groups.hpp"
#include "suite/matrix.hpp"
#include "suite/suite.hpp"

namespace harness::suite {

// The axes that an entry's `baseline` names, as a map to the values that the baselines have. It is
// empty if the key is absent or an id.
Node read_baseline_axes(const Node& baseline, const Matrix& matrix, Diagnostics& diagnostics);

// Reports an id that no case has, or can come to have when its benchmark lists its own cases.
// If it has an axis that the command line has overridden, it is enough that it starts as a case's
// does.
void check_baseline_ids(const std::vector<Node>& wanted, const std::vector<Case>& cases,
                        const Names& overridden_axes, Diagnostics& diagnostics);

// Call it whenever cases have been added or removed. A case whose baseline is gone has none, and a
// baseline is held to no relative budget. Any other relative budget stays, and fails with no ratio.
void settle_baselines(std::vector<Case>& cases);

bool has_relative_budget(const Case& spec);

// For a command that compares no case with another. Returns the ids that lost a relative budget.
std::vector<std::string> drop_baselines(std::vector<Case>& cases);

// The groups that baselines make. A case that is linked to no other is a group by itself.
std::vector<base::Group> linked_cases(const std::vector<Case>& cases);

}  // namespace harness::suite
