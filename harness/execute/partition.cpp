#include "execute/partition.hpp"

#include <algorithm>

namespace harness::execute {

using base::Group;

std::vector<results::Placement> partition(const std::vector<std::string>& ids,
                                          const std::vector<Group>& together, std::uint64_t count) {
  std::vector<Group> groups = base::merge_groups(ids.size(), together);
  std::ranges::stable_sort(groups, std::greater{}, [](const Group& group) { return group.size(); });
  std::vector<std::size_t> loads(std::min<std::uint64_t>(count, groups.size()));
  std::vector<results::Placement> plan(ids.size());
  for (const Group& group : groups) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += group.size();
    for (const std::size_t position : group)
      plan[position] = {ids[position], static_cast<std::uint64_t>(lightest - loads.begin()) + 1};
  }
  return plan;
}

}  // namespace harness::execute
