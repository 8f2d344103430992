#include "execute/partition.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>

namespace harness::execute {
namespace {

// In the order of their first cases.
std::vector<Group> merge_groups(std::size_t cases, const std::vector<Group>& together) {
  boost::disjoint_sets_with_storage<> sets(cases);
  for (const Group& linked : together) {
    for (const std::size_t position : linked) sets.union_set(linked.front(), position);
  }
  std::vector<Group> groups;
  std::map<std::size_t, std::size_t> group_of;
  for (std::size_t position = 0; position < cases; ++position) {
    const auto [entry, is_new] = group_of.emplace(sets.find_set(position), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(position);
  }
  return groups;
}

}  // namespace

std::vector<results::Placement> partition(const std::vector<std::string>& ids,
                                          const std::vector<Group>& together, std::uint64_t count) {
  std::vector<Group> groups = merge_groups(ids.size(), together);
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
