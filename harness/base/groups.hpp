#pragma once

#include <cstddef>
#include <vector>

namespace harness::base {

// Positions in a list.
using Group = std::vector<std::size_t>;

// Divides `count` positions into groups, such that each of `together` lies within one. The groups
// are ascending, and in the order of their first positions.
std::vector<Group> merge_groups(std::size_t count, const std::vector<Group>& together);

}  // namespace harness::base
