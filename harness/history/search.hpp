// The search for the commits that changed one metric of one case. It measures nothing itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/bisection.hpp"

namespace harness::history {

using Commits = std::vector<std::string>;

class CommitGraph {
 public:
  virtual ~CommitGraph() = default;

  // From a child of `from` to `to`, by first parents where those descend from `from`. Empty unless
  // `to` does.
  [[nodiscard]] virtual Commits path(const std::string& from, const std::string& to) const = 0;
  // Those up to `to` whose messages say that they revert the commit.
  [[nodiscard]] virtual Commits reverts_of(const std::string& commit,
                                           const std::string& to) const = 0;
  [[nodiscard]] virtual Commits parents(const std::string& commit) const = 0;
  [[nodiscard]] virtual std::optional<std::string> merge_base(const std::string& one,
                                                              const std::string& other) const = 0;
};

struct Trial {
  std::string base, changed;
  std::string id;                      // empty for every case
  std::optional<std::uint64_t> pairs;  // for an estimate; without them, it is a whole gate
  std::optional<Ratio> threshold;      // in place of the case's
  bool finds_culprits = false;

  static void fields(auto& self, auto&& field) {
    field("base", self.base);
    field("new", self.changed);
    field("id", self.id);
    field("pairs", self.pairs);
    field("threshold", self.threshold);
    field("culprits", self.finds_culprits);
  }
};

// The row of the metric that is being searched. It lacks a side's figure if that side is broken.
using Measure = std::function<results::Compared(const Trial&)>;

// `ends` is the confirmed change from `good` to `bad`. `known` are the steps of other cases, which
// are tried first. The largest step comes first.
std::vector<results::BisectionStep> find_steps(const CommitGraph& graph, const Measure& measure,
                                               const std::string& good, const std::string& bad,
                                               const results::Compared& ends,
                                               const std::vector<results::BisectionStep>& known);

}  // namespace harness::history
