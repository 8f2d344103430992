#include "base/groups.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <map>

namespace harness::base {

std::vector<Group> merge_groups(std::size_t count, const std::vector<Group>& together) {
  boost::disjoint_sets_with_storage<> sets(count);
  for (const Group& linked : together) {
    for (const std::size_t position : linked) sets.union_set(linked.front(), position);
  }
  std::vector<Group> groups;
  std::map<std::size_t, std::size_t> group_of;
  for (std::size_t position = 0; position < count; ++position) {
    const auto [entry, is_new] = group_of.emplace(sets.find_set(position), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(position);
  }
  return groups;
}

}  // namespace harness::base
