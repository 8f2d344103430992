#include "history/search.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace harness::history {
namespace {

using results::BisectionStep;
using results::Compared;
using results::Verdict;
using testing::ElementsAre;

// Commits "0" to "64" in a line, whose times are known.
struct Line final : CommitGraph {
  [[nodiscard]] Commits path(const std::string& from, const std::string& to) const override {
    Commits commits;
    for (int at = std::stoi(from) + 1; at <= std::stoi(to); ++at)
      commits.push_back(std::to_string(at));
    return commits;
  }
  [[nodiscard]] Commits reverts_of(const std::string&, const std::string&) const override {
    return reverts;
  }
  [[nodiscard]] Commits parents(const std::string& commit) const override {
    return {std::to_string(std::stoi(commit) - 1)};
  }
  [[nodiscard]] std::optional<std::string> merge_base(const std::string& one,
                                                      const std::string&) const override {
    return one;
  }

  Compared compare(const Trial& trial) {
    built.insert({trial.base, trial.changed});
    const int base = std::stoi(trial.base), changed = std::stoi(trial.changed);
    if (broken.contains(changed)) return {.verdict = Verdict::failed};
    double ratio = 1;
    for (const auto& [at, step] : steps) ratio *= at > base && at <= changed ? step : 1;
    if (trial.pairs && ++estimates == wrong_estimate) ratio = ratio > 1.05 ? 1 : 1.1;
    const bool is_slower = ratio > 1 + trial.threshold.value_or(Ratio{0.03}).fraction;
    return {.verdict = is_slower ? Verdict::slower : Verdict::same,
            .change = {1, ratio, ratio, stats::Interval{ratio - 0.01, ratio + 0.01}},
            .threshold = {0.03}};
  }

  std::vector<BisectionStep> search() {
    return find_steps(*this, [this](const Trial& trial) { return compare(trial); }, "0", "64",
                      compare({"0", "64"}), {});
  }

  Commits culprits() {
    Commits found;
    for (const BisectionStep& step : search()) found.push_back(step.culprit.value_or("none"));
    return found;
  }

  std::map<int, double> steps;
  Commits reverts;
  std::set<int> broken;
  int wrong_estimate = 0, estimates = 0;
  std::set<std::string> built;
};

TEST(Search, FindsEveryPlaceThoughAnyOneStepIsWrong) {
  for (int place = 1; place <= 64; ++place) {
    for (int wrong = 0; wrong <= 6; ++wrong) {
      Line line;
      line.steps = {{place, 1.1}};
      line.wrong_estimate = wrong;
      EXPECT_THAT(line.culprits(), ElementsAre(std::to_string(place))) << wrong;
      EXPECT_LE(line.built.size(), wrong == 0 ? 10U : 14U);
    }
  }
}

TEST(Search, FindsBothOfTwoStepsAndGivesTheLargerFirst) {
  for (const auto& [first, second] : {std::pair{1.02, 1.025}, {1.05, 1.04}, {1.2, 1.04}}) {
    Line line;
    line.steps = {{10, first}, {50, second}};
    EXPECT_EQ(line.culprits(), (first > second ? Commits{"10", "50"} : Commits{"50", "10"}));
  }
}

TEST(Search, PassesAChangeThatWasUndone) {
  Line line;
  line.steps = {{10, 1.1}, {40, 1 / 1.1}, {55, 1.1}};
  EXPECT_THAT(line.culprits(), ElementsAre("55"));
  line.steps = {{10, 1.1}, {60, 1 / 1.1}, {62, 1.1}};
  line.reverts = {"60"};
  EXPECT_THAT(line.culprits(), ElementsAre("62"));
}

TEST(Search, GoesAroundBrokenCommits) {
  Line line;
  line.steps = {{5, 1.1}};
  for (int at = 20; at < 45; ++at) line.broken.insert(at);
  EXPECT_THAT(line.culprits(), ElementsAre("5"));
  EXPECT_LE(line.built.size(), 12U);
}

TEST(Search, GivesARangeWhereTheyHideTheCulprit) {
  Line line;
  line.steps = {{31, 1.1}};
  line.broken = {30, 31, 32};
  const BisectionStep step = line.search().at(0);
  EXPECT_FALSE(step.culprit);
  EXPECT_THAT(step.range, ElementsAre("30", "31", "32", "33"));
}

TEST(Search, NamesNoCommitForACreep) {
  Line line;
  for (int at = 1; at <= 64; ++at) line.steps[at] = 1.003;
  EXPECT_THAT(line.culprits(),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("none")));
}

}  // namespace
}  // namespace harness::history
