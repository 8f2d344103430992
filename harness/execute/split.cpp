#include "execute/split.hpp"

#include "execute/partition.hpp"
#include "experiment/fingerprint.hpp"
#include "supervisor/selection.hpp"

namespace harness::execute {

results::Shard shard_of(const experiment::Outline& outline, const Split& split) {
  std::vector<base::Group> together = outline.together;
  for (const std::string& pattern : split.together)
    together.push_back(supervisor::find_matches(outline.ids, pattern, "--together"));
  results::Shard shard{.index = split.index,
                       .count = split.count,
                       .plan = partition(outline.ids, together, split.count),
                       .analyzers = outline.analyzers};
  for (const auto& [whose, suite] : outline.suites) {
    for (const auto& [name, digest] : experiment::portable_fingerprints(*suite))
      shard.settings[whose + name] = digest;
  }
  for (const auto& [name, option] : outline.options)
    shard.settings[name] = experiment::digest(option);
  return shard;
}

}  // namespace harness::execute
