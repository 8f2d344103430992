// The error rates of `ab`, by seeded simulation of a machine and its clock.
#include "gate/sequential.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "experiment/block_plan.hpp"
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

// A 1 ms case, under the default rules but for its time.
class Simulation {
 public:
  explicit Simulation(const Noise& noise) : noise_(noise) {}

  Compared compare(const Change& change, double cases = 1, Seconds max_time = 10s) {
    pace_ = 0;
    Looks looks(2 * cases, {}, max_time);
    Times times;
    for (std::uint64_t index = 0;; ++index) {
      const Seconds start = now_;
      const auto [before, after] = pair(change, index, max_time);
      add_pair(times, before, after);
      const Looks::Next next = looks.after_pair(now_ - start);
      if (next == Looks::Next::nothing || (next == Looks::Next::pair_unless_settled &&
                                           is_settled(times, looks.confidence(), threshold))) {
        return rows_of(&case_, &case_, {}, looks.confidence(), &times).at(0);
      }
    }
  }

  int count(Verdict verdict, const Change& change, int trials) {
    int found = 0;
    for (int trial = 0; trial < trials; ++trial)
      found += compare(change).verdict == verdict ? 1 : 0;
    return found;
  }

 private:
  static constexpr Ratio threshold = {0.03};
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
  results::Case case_ = results::measured({{1}});
  Seconds now_{0};
  Seconds next_switch_{0};
  bool is_bursting_ = false;
  double pace_ = 0;
  std::mt19937_64 random_{11};
  std::normal_distribution<double> normal_;
  std::uniform_real_distribution<double> uniform_;
};

constexpr Noise rough{.offset = 0.01, .drift = 0.1, .tail = 0.02, .burst = 0.4};

TEST(Pairs, IdenticalCodeFailsAtMostOneTenCaseGateInAHundred) {
  for (const Noise& noise :
       {Noise{.offset = 0.1}, Noise{.drift = 0.5}, Noise{.tail = 0.2}, rough}) {
    Simulation simulation(noise);
    int failed = 0;
    for (int trial = 0; trial < 300; ++trial) {
      bool fails = false;
      for (int index = 0; index < 10; ++index) fails |= simulation.compare({}, 10, 4s).fails;
      failed += fails ? 1 : 0;
    }
    EXPECT_LE(failed, 3);
  }
}

// With so much noise the threshold is no help, and the correction for looks has to do it alone.
TEST(Pairs, LookingAgainAndAgainAddsNoFalseAlarms) {
  EXPECT_LE(Simulation({.offset = 0.3}).count(Verdict::slower, {}, 2000), 20);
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
  EXPECT_GE(simulation.count(Verdict::same, {}, 300), 297);
}

// It is a real change, so the error rate doesn't cover it, but it shouldn't often fail the gate.
TEST(Pairs, HalfTheThresholdIsSeldomCalledSlower) {
  EXPECT_LE(Simulation(rough).count(Verdict::slower, {1.015}, 1000), 50);
}

TEST(Pairs, EachBlockIsHeldAgainstItsNeighbour) {
  const auto blocks = [](std::initializer_list<double> times) {
    std::vector<Block> all;
    for (const double time : times) all.push_back({.samples = 1, .fastest = Seconds(time), .mean = Seconds(2 * time)});
    return all;
  };
  Times times;
  add_pair(times, blocks({1, 2, 4}), blocks({1.1, 9, 4.4}));
  EXPECT_DOUBLE_EQ(times.typical.after.at(0) / times.typical.before.at(0), 1.1);
  EXPECT_DOUBLE_EQ(times.mean.after.at(0) / times.mean.before.at(0), 14.5 / 7);
}

TEST(Pairs, OtherProcessesTimeComesOffBothSidesOrNeither) {
  const std::vector<Block> knows{{1, 1s, 3s, 3s, 2s}}, does_not{{1, 1s, 3s, 3s}};
  Times times;
  add_pair(times, knows, does_not);
  add_pair(times, knows, knows);
  EXPECT_EQ(times.mean.before, (std::vector<double>{3, 2}));
  EXPECT_EQ(times.mean.after, times.mean.before);
}

// The counts of pairs after which it looks, the last included.
std::vector<int> counts_looked_at(Looks& looks, Seconds pair, Seconds with_set_up = {}) {
  std::vector<int> counts;
  for (int count = 1;; ++count) {
    const Looks::Next next = looks.after_pair(pair, with_set_up);
    if (next != Looks::Next::pair) counts.push_back(count);
    if (next == Looks::Next::nothing) return counts;
  }
}

TEST(Looks, ShareTheErrorRateAndEndWithTheTime) {
  Looks looks(4, {}, 10s);
  EXPECT_EQ(counts_looked_at(looks, 250ms), (std::vector{6, 9, 13, 19, 28, 40}));
  EXPECT_DOUBLE_EQ(looks.confidence(), 1 - (0.02 / 24));
}

TEST(Looks, SetUpCannotMakeItLastForEver) {
  Looks looks(4, {}, 10s);
  EXPECT_EQ(counts_looked_at(looks, 10ms, 3s).back(), 10);
}

TEST(Looks, SlowOrCountedPairsGetOneAndNeverFewerThanFivePairs) {
  for (const auto& [fixed, pair, count] :
       {std::tuple{results::Count{}, 60s, 5}, {{2}, 1s, 5}, {{30}, 60s, 30}}) {
    Looks looks(4, fixed, 10s);
    EXPECT_EQ(counts_looked_at(looks, pair), std::vector{count});
    EXPECT_DOUBLE_EQ(looks.confidence(), 0.995);
  }
}

}  // namespace
}  // namespace harness::gate
