// The error rates of `compare`, by seeded simulation.
#include "gate/compare.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "gate/exit_status.hpp"
#include "gate/verdict.hpp"
#include "results/measured.hpp"

namespace harness::gate {
namespace {

using results::Better;
using results::Verdict;

struct RunNoise {
  double offset = 0.01;  // of a process, as a deviation of its logarithm
  double drift = 0;      // from the first round to the last
  double stalls = 0;     // the share of samples that a heavy tail hits
};

class StoredRuns {
 public:
  // Five processes of 30 samples for each case. Every tenth sample takes `tenth` times as long.
  results::Results run(int cases, const RunNoise& noise, double scale = 1, double tenth = 1) {
    results::Results run;
    for (int index = 0; index < cases; ++index) {
      std::vector<std::vector<double>> processes(5, std::vector<double>(30));
      for (std::size_t round = 0; round < processes.size(); ++round) {
        const double level = scale * std::exp(noise.offset * normal_(random_)) *
                             (1 + (noise.drift * static_cast<double>(round) / 4));
        for (std::size_t i = 0; i < processes[round].size(); ++i) {
          const double stall = uniform_(random_) < noise.stalls ? 1 / uniform_(random_) : 1;
          processes[round][i] =
              level * stall * (i % 10 == 9 ? tenth : 1) * (1 + (0.01 * normal_(random_)));
        }
      }
      run.cases.push_back(results::measured(processes));
      run.cases.back().id = std::to_string(index);
    }
    return run;
  }

 private:
  std::mt19937 random_{11};
  std::normal_distribution<double> normal_;
  std::uniform_real_distribution<double> uniform_;
};

TEST(Compare, IdenticalCodeFailsAtMostOneTenCaseGateInAHundred) {
  StoredRuns simulation;
  for (const RunNoise& noise : {RunNoise{.offset = 0.1}, RunNoise{.drift = 0.2},
                                RunNoise{.stalls = 0.1}, RunNoise{0.05, 0.1, 0.05}}) {
    int failed = 0;
    for (int trial = 0; trial < 500; ++trial) {
      const auto before = simulation.run(10, noise);
      failed +=
          exit_status(compare(before, simulation.run(10, noise), {})) == ExitStatus::fine ? 0 : 1;
    }
    EXPECT_LE(failed, 5);
  }
}

TEST(Compare, TheIntervalCoversTheTrueRatioAtLeastAsOftenAsItClaims) {
  StoredRuns simulation;
  constexpr int trials = 4000;
  int covered = 0;
  double claimed = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto before = simulation.run(1, {.offset = 0.02});
    const auto row = compare(before, simulation.run(1, {.offset = 0.06}, 1.2), {}).cases.at(0);
    covered += row.change.ci->low <= 1.2 && 1.2 <= row.change.ci->high ? 1 : 0;
    claimed = row.confidence;
  }
  EXPECT_DOUBLE_EQ(claimed, 0.99);
  EXPECT_GE(covered / double{trials}, claimed);
}

TEST(Compare, OnAQuietMachineItFindsEachKindOfChange) {
  StoredRuns simulation;
  const auto count = [&](Verdict verdict, double scale, double tenth) {
    int found = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const auto before = simulation.run(1, {.offset = 0.005});
      found += compare(before, simulation.run(1, {.offset = 0.005}, scale, tenth), {})
                           .cases.at(0)
                           .verdict == verdict
                   ? 1
                   : 0;
    }
    return found;
  };
  EXPECT_GE(count(Verdict::slower, 1.1, 1), 198);
  EXPECT_GE(count(Verdict::slower, 1, 2), 198);
  EXPECT_GE(count(Verdict::faster, 0.9, 1), 198);
  EXPECT_GE(count(Verdict::same, 1, 1), 198);
  EXPECT_EQ(count(Verdict::slower, 1.02, 1), 0);
}

TEST(Judge, AnEstimateBeyondTheThresholdIsNotEnough) {
  const Judgement judgement =
      judge(Sides{{1, 1.02, 0.98, 1.01}, {1.05, 1.07, 1.03, 1.06}}, {0.99, {0.03}, Better::lower});
  EXPECT_EQ(judgement.verdict, Verdict::inconclusive);
  EXPECT_GT(judgement.needed, 4);
}

TEST(Judge, AChangeOfSeveralTimesNeedsNoInterval) {
  const auto verdict = [](const Sides& sides) { return judge(sides, {0.99, {0.03}}).verdict; };
  EXPECT_EQ(verdict({{1}, {3}}), Verdict::slower);
  EXPECT_EQ(verdict({{3}, {1}}), Verdict::faster);
  EXPECT_EQ(verdict({{1, 1.2}, {4, 6}}), Verdict::slower);
  EXPECT_EQ(verdict({{1}, {1.5}}), Verdict::inconclusive);
}

TEST(Judge, KnowsWhichWayIsBetterEvenFromZero) {
  EXPECT_EQ(judge(Sides{{10, 10}, {20, 20}}, {0.99, {0.03}, Better::higher}).verdict,
            Verdict::faster);
  EXPECT_EQ(judge(Sides{{10, 10}, {0, 0}}, {0.99, {0.03}, Better::higher}).verdict,
            Verdict::slower);
  EXPECT_EQ(judge(Sides{{0, 0}, {5, 5}}, {0.99, {0.03}, Better::lower}).verdict, Verdict::slower);
  EXPECT_EQ(judge(Sides{{0, 0}, {0, 0}}, {0.99, {0.03}, Better::lower}).verdict, Verdict::same);
  EXPECT_FALSE(estimate({{0, 0}, {5, 5}}, 0.99).ratio);
}

}  // namespace
}  // namespace harness::gate
