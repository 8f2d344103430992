#include "gate/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "gate/differences.hpp"
#include "gate/matching.hpp"

namespace harness::gate {
namespace {

// A case that the base measured in another shard would pass as `added`.
void expect_whole_base(const results::Results& before, const results::Results& after) {
  if (!before.shard) return;
  std::set<std::string> ids;
  for (const results::Case& result : after.cases) ids.insert(result.id);
  for (const auto& [id, index] : before.shard->plan) {
    if (index == before.shard->index || !ids.contains(id)) continue;
    throw std::invalid_argument(
        fmt::format("the base is only {}, and '{}' is in shard {}; join them with `harness merge`",
                    before.shard->name(), id, index));
  }
}

}  // namespace

results::Comparison compare(const results::Results& before, const results::Results& after,
                            const Policy& policy) {
  const std::vector<Match> matches = match_cases(before, after);
  expect_whole_base(before, after);
  const std::size_t elsewhere =
      after.shard ? after.shard->plan.size() - after.shard->own_ids().size() : 0;
  const double confidence =
      confidence_for(count_tests(matches, policy) + max_tests(elsewhere, policy));
  const std::vector<std::string> unlike = hardware_differences(before, after);
  if (!unlike.empty() && !policy.allow_unlike_machines) {
    throw std::invalid_argument(
        fmt::format("the runs are from unlike machines: {}. Measure both on one, or add "
                    "--allow-unlike-machines",
                    fmt::join(unlike, "; ")));
  }
  results::Comparison comparison{.title = after.title.empty() ? "Comparison" : after.title,
                                 .before = {.date = before.date, .git = before.git},
                                 .after = {.date = after.date, .git = after.git},
                                 .findings = differences(before, after)};
  for (const auto& [was, is] : matches)
    std::ranges::move(rows_of(was, is, policy, confidence), std::back_inserter(comparison.cases));
  comparison.findings.push_back({"stored-runs", results::Severity::info,
                                 "stored runs can't cancel drift between them: a machine that was "
                                 "slower during one of them reads as a change"});
  return comparison;
}

}  // namespace harness::gate
