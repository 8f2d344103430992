// The error rates of `ab`, by seeded simulation of a machine and its clock.
#include "gate/sequential.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>
#include <regex>

#include "experiment/block_plan.hpp"
#include "gate/pair.hpp"
#include "gate/rows.hpp"
#include "results/measured.hpp"

namespace harness::gate {
namespace {

using namespace std::chrono_literals;
using results::Block;
using results::Compared;
using results::Verdict;

struct Noise {
  double offset = 0.01;  // of a process, as a deviation of its logarithm
  double drift = 0;      // of the machine's pace, as the deviation that it wanders in a second
  double tail = 0;       // the share of calls that a heavy tail hits
  double burst = 0;      // by how much a neighbour slows it, for half the time
};

struct Change {
  double scale = 1;
  double tenth = 1;  // each tenth call takes this many times as long
};

PairRule rule_for(const results::Rules& rules, double tests = 2) {
  return {{Series("time", {0.03}, results::Better::lower)}, rules, tests};
}

Compared row_of(const PairRule& rule) {
  static const results::Case measured = results::measured({{1}});
  return rows_of(&measured, &measured, {}, rule.confidence(), &rule).at(0);
}

// A 1 ms case, under the default rules but for its time.
class Simulation {
 public:
  explicit Simulation(const Noise& noise) : noise_(noise) {}

  Compared compare(const Change& change, double cases = 1, Seconds max_time = 10s) {
    pace_ = 0;
    PairRule rule = rule_for({.max_time = max_time, .has_own_max_time = true}, 2 * cases);
    for (std::uint64_t index = 0; rule.next() != PairRule::Next::nothing; ++index) {
      const Seconds start = now_;
      const auto [before, after] = pair(change, index, max_time);
      rule.add({.figures = {{"time", times_of(before, after)}}, .spent = now_ - start});
    }
    return row_of(rule);
  }

  int count(Verdict verdict, const Change& change, int trials, Seconds max_time = 10s) {
    int found = 0;
    for (int trial = 0; trial < trials; ++trial)
      found += compare(change, 1, max_time).verdict == verdict ? 1 : 0;
    return found;
  }

 private:
  static constexpr Seconds call_time = 1ms;
  static constexpr Seconds start_up = 60ms;

  struct Process {
    Change change;
    int calls = 0;
  };

  std::array<std::vector<Block>, 2> pair(const Change& change, std::uint64_t index,
                                         Seconds max_time) {
    std::array processes{Process{{}}, Process{change}};
    for (Process& process : processes)
      process.change.scale *= std::exp(noise_.offset * normal_(random_));
    const Seconds began = now_ += start_up;
    experiment::BlockPlan plan({.length = std::min(start_up, max_time / (min_pairs + 1))});
    experiment::Random lengths(index);
    std::array<std::vector<Block>, 2> blocks;
    for (std::size_t first = index % 2;
         const auto next = plan.next(call_time, now_ - began, {}, lengths); first = 1 - first) {
      for (const std::size_t side : {first, 1 - first})
        blocks.at(side).push_back(block(processes.at(side), *next));
    }
    return blocks;
  }

  Block block(Process& process, const protocol::Request& request) {
    const double seconds = static_cast<double>(request.samples) * call_time.count();
    pace_ += noise_.drift * std::sqrt(seconds) * normal_(random_);
    for (std::uint64_t i = 0; i < request.rewarm; ++i) call(process);
    Block block{request.samples, Seconds::max()};
    for (std::uint64_t i = 0; i < request.samples; ++i) {
      const Seconds time = call(process);
      block.fastest = std::min(block.fastest, time);
      block.mean += time / static_cast<double>(request.samples);
    }
    return block;
  }

  Seconds call(Process& process) {
    if (now_ > next_switch_) {
      is_bursting_ = !is_bursting_;
      next_switch_ = now_ + Seconds(0.1 + (1.4 * uniform_(random_)));
    }
    double factor = process.change.scale * std::exp(pace_) * (1 + (0.02 * uniform_(random_)));
    if (++process.calls % 10 == 0) factor *= process.change.tenth;
    if (is_bursting_) factor *= 1 + noise_.burst;
    if (uniform_(random_) < noise_.tail) factor /= 1 - uniform_(random_);  // with no finite mean
    now_ += factor * call_time;
    return factor * call_time;
  }

  Noise noise_;
  Seconds now_{0};
  Seconds next_switch_{0};
  bool is_bursting_ = false;
  double pace_ = 0;
  std::mt19937_64 random_{11};
  std::normal_distribution<double> normal_;
  std::uniform_real_distribution<double> uniform_;
};

constexpr Noise rough{.offset = 0.01, .drift = 0.1, .tail = 0.02, .burst = 0.4};

TEST(Pairs, IdenticalCodeFailsNoneOfManyTenCaseGates) {
  for (const Noise& noise :
       {Noise{.offset = 0.1}, Noise{.drift = 0.5}, Noise{.tail = 0.2}, rough}) {
    Simulation simulation(noise);
    int failed = 0;
    for (int trial = 0; trial < 300; ++trial) {
      bool fails = false;
      for (int index = 0; index < 10; ++index) fails |= simulation.compare({}, 10, 4s).fails;
      failed += fails ? 1 : 0;
    }
    EXPECT_EQ(failed, 0);
  }
}

// With so much noise the threshold is no help, and the correction for looks has to do it alone.
TEST(Pairs, LookingAgainAndAgainAddsNoFalseAlarms) {
  EXPECT_LE(Simulation({.offset = 0.3}).count(Verdict::slower, {}, 2000), 2);
}

TEST(Pairs, TheIntervalCoversTheTrueRatioWhereverItStops) {
  for (const double scale : {1.0, 1.05, 1.2}) {
    Simulation simulation(rough);
    int missed = 0;
    double allowed = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Compared row = simulation.compare({scale});
      missed += row.change.ci->low <= scale && scale <= row.change.ci->high ? 0 : 1;
      allowed += 1 - row.confidence;
    }
    EXPECT_LE(missed, allowed) << scale;
  }
}

TEST(Pairs, OnARoughMachineItFindsEachKindOfChange) {
  Simulation simulation(rough);
  EXPECT_GE(simulation.count(Verdict::slower, {1.1}, 300), 297);
  EXPECT_GE(simulation.count(Verdict::slower, {1.05}, 300), 270);
  EXPECT_GE(simulation.count(Verdict::slower, {.tenth = 2}, 300), 270);
  EXPECT_GE(simulation.count(Verdict::faster, {0.9}, 300), 297);
  EXPECT_GE(simulation.count(Verdict::same, {}, 300, 60s), 297);
}

// It is a real change, so the error rate doesn't cover it, but it shouldn't often fail the gate.
TEST(Pairs, HalfTheThresholdIsSeldomCalledSlower) {
  EXPECT_LE(Simulation(rough).count(Verdict::slower, {1.015}, 1000), 50);
}

TEST(Pairs, EachBlockIsHeldAgainstItsNeighbour) {
  const auto blocks = [](std::initializer_list<double> times) {
    std::vector<Block> all;
    for (const double time : times)
      all.push_back({.samples = 1, .fastest = Seconds(time), .mean = Seconds(2 * time)});
    return all;
  };
  const auto times = times_of(blocks({1, 2, 4}), blocks({1.1, 9, 4.4}));
  EXPECT_DOUBLE_EQ(times.after / times.before, 1.1);
  EXPECT_DOUBLE_EQ(times.mean_after.value_or(0) / times.mean_before.value_or(0), 14.5 / 7);
}

TEST(Pairs, OtherProcessesTimeComesOffBothSidesOrNeither) {
  const std::vector<Block> knows{{1, 2s, 3s, 3s, 2s, 1s}}, does_not{{1, 2s, 3s, 3s}};
  for (const auto& [other, fastest, mean] : {std::tuple{&does_not, 2, 3}, {&knows, 1, 2}}) {
    const auto times = times_of(knows, *other);
    EXPECT_EQ(std::pair(times.before, times.after), (std::pair<double, double>(fastest, fastest)));
    EXPECT_EQ(times.mean_before, mean);
    EXPECT_EQ(times.mean_after, mean);
  }
}

TEST(Pairs, MemoryIsComparedAfterTheCallsThatBothMade) {
  const results::Outcome few{.peaks = {{1, {10}}, {2, {20}}}};
  const results::Outcome many{.peaks = {{1, {10}}, {2, {21}}, {3, {30}}}};
  const auto peaks = peaks_of(few, many);
  EXPECT_EQ(std::pair(peaks.before, peaks.after), std::pair(20.0, 21.0));
}

// `ratio` gives a pair's, from whether it is long. A long pair takes ten times a short one's time.
PairRule run(PairRule rule, const std::function<double(bool)>& ratio, Seconds time = 250ms,
             bool can_run_long = false) {
  while (rule.next() != PairRule::Next::nothing) {
    const bool is_long = rule.next() == PairRule::Next::long_pair;
    const double after = ratio(is_long);
    const Seconds spent = is_long ? 10 * time : time;
    rule.add({{{"time", {1, after, 1, after}}}, is_long, can_run_long, spent, spent});
  }
  return rule;
}

// The ratios take turns on either side of 1, so no number of them decides anything.
std::function<double(bool)> undecidable() {
  return [ratio = 2.0](bool /*is_long*/) mutable { return ratio = 1 / ratio; };
}

// As when whichever side starts first is the slower. A t test alone fails one such case in 64.
TEST(PairRule, TwoSpeedsThatACoinDealsOutFailNoMoreThanOneGateInAThousand) {
  std::mt19937_64 random(3);
  std::normal_distribution<double> jitter(0, 0.002);
  const auto ratio = [&](bool /*is_long*/) {
    return std::exp((random() % 2 == 0 ? 0.2 : -0.2) + jitter(random));
  };
  int failed = 0;
  for (int trial = 0; trial < 10'000; ++trial)
    failed += row_of(run(rule_for({.processes = {5}}), ratio)).fails ? 1 : 0;
  EXPECT_LE(failed, 10);
}

TEST(PairRule, AChangeThatFreshPairsDoNotShowIsNotSlower) {
  const auto fades = [count = 0](bool /*is_long*/) mutable { return ++count <= 6 ? 1.2 : 0.999; };
  const Compared row = row_of(run(rule_for({.processes = {6}}), fades));
  EXPECT_EQ(row.verdict, Verdict::inconclusive);
  EXPECT_NE(row.reason.find("fresh pairs didn't confirm"), std::string::npos);
  EXPECT_EQ(row.pairs, 6U);
  EXPECT_EQ(row_of(run(rule_for({}), fades)).verdict, Verdict::same);
}

TEST(PairRule, ALargerSuiteAsksForMoreConfirmation) {
  const auto slower = [](bool /*is_long*/) { return 1.1; };
  EXPECT_EQ(run(rule_for({}, 2), slower).pairs(), 13U);
  EXPECT_EQ(run(rule_for({}, 2048), slower).pairs(), 23U);
}

TEST(PairRule, LooksShareTheErrorRateAndEndWithTheTime) {
  const PairRule rule =
      run(rule_for({.max_time = 10s, .has_own_max_time = true}, 4), undecidable());
  EXPECT_EQ(rule.pairs(), 40U);
  EXPECT_DOUBLE_EQ(rule.confidence(), 1 - (0.02 / 24));
  EXPECT_EQ(run(rule_for({}), undecidable()).spent(), 60s);
}

TEST(PairRule, SetUpCannotMakeItLastForEver) {
  PairRule rule = rule_for({.max_time = 10s, .has_own_max_time = true});
  for (auto ratio = undecidable(); rule.next() != PairRule::Next::nothing;)
    rule.add({.figures = {{"time", {1, ratio(false)}}}, .spent = 10ms, .elapsed = 3s});
  EXPECT_EQ(rule.pairs(), 10U);
}

TEST(PairRule, SlowOrCountedPairsGetOneLookAndNeverFewerThanFivePairs) {
  for (const auto& [fixed, pair, count] :
       {std::tuple{results::Count{}, 60s, 5U}, {{2}, 1s, 5U}, {{30}, 60s, 30U}}) {
    const PairRule rule = run(rule_for({.processes = fixed}, 4), undecidable(), pair);
    EXPECT_EQ(rule.pairs(), count);
    EXPECT_DOUBLE_EQ(rule.confidence(), 0.995);
  }
}

TEST(PairRule, OneLongPairPrecedesSameAndMoreConfirmAStall) {
  const auto with_long = [](double ratio) {
    return row_of(
        run(rule_for({}), [=](bool is_long) { return is_long ? ratio : 1; }, 250ms, true));
  };
  const Compared steady = with_long(1.01);
  EXPECT_EQ(steady.verdict, Verdict::same);
  EXPECT_EQ(steady.long_run.value_or(results::OtherPairs{}).per_pair.size(), 1U);
  const Compared stalls = with_long(2);
  EXPECT_TRUE(stalls.verdict == Verdict::slower && stalls.by_mean);
  EXPECT_NEAR(stalls.mean.value_or(results::Change{}).ratio.value_or(0), 2, 1e-9);
}

TEST(PairRule, ItIsNeverSameWhileAMeanIsEstimatedBeyondTheThreshold) {
  PairRule rule = rule_for({.processes = {5}});
  for (const double mean : {1.0, 1.0, 4.0, 1.0, 3.0}) rule.add({{{"time", {1, 1, 1, mean}}}});
  EXPECT_EQ(row_of(rule).verdict, Verdict::inconclusive);
  const auto now_and_then = [count = 0](bool is_long) mutable {
    return is_long && ++count % 2 == 1 ? 3 : 1;
  };
  const results::Rules brief{.max_time = 10s, .has_own_max_time = true};
  EXPECT_EQ(row_of(run(rule_for(brief), now_and_then, 250ms, true)).verdict, Verdict::inconclusive);
}

TEST(PairRule, TheAdviceSettlesMostCasesAndHalfOfItFew) {
  std::mt19937_64 random(5);
  std::normal_distribution<double> noise(0, 0.06);
  const auto ratio = [&](bool /*is_long*/) { return std::exp(noise(random)); };
  const auto with = [&](std::uint64_t pairs) {
    return row_of(run(rule_for({.processes = {pairs}}), ratio));
  };
  double asked = 0;
  double settled = 0;
  double settled_by_half = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const std::string reason = with(12).reason;
    std::smatch advice;
    if (!std::regex_search(reason, advice, std::regex(R"(processes=(\d+))"))) continue;
    ++asked;
    settled += with(std::stoul(advice[1])).verdict == Verdict::inconclusive ? 0 : 1;
    settled_by_half += with(std::stoul(advice[1]) / 2).verdict == Verdict::inconclusive ? 0 : 1;
  }
  EXPECT_GT(asked, 250);
  EXPECT_NEAR(settled / asked, 0.75, 0.15);
  EXPECT_LT(settled_by_half / asked, 0.5);
}

}  // namespace
}  // namespace harness::gate
