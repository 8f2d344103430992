#include "experiment/preemption.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace harness::experiment {
namespace {

results::Block discounted(const std::vector<double>& times, const std::vector<double>& on_cpu) {
  results::Block block{.samples = times.size(), .fastest = Seconds(std::ranges::min(times))};
  discount_preemption({&block, 1}, {&on_cpu, 1}, times);
  return block;
}

TEST(Preemption, WorkThatIsAlwaysInterruptedTakesItsCpuTime) {
  const results::Block block = discounted({9, 13, 9, 13}, {5, 5, 5, 5});
  EXPECT_EQ(block.own_fastest, Seconds(5));
  EXPECT_EQ(block.own_mean, Seconds(5));
}

TEST(Preemption, ABodyThatWatchesAClockKeepsItsTime) {
  const results::Block block = discounted({10, 11, 10, 10}, {4, 7, 6, 3});
  EXPECT_FALSE(block.own_fastest);
  EXPECT_EQ(block.own_mean, Seconds(10));
}

TEST(Preemption, AStallOfTheBodysOwnStaysInItsMean) {
  const results::Block block = discounted({1, 4, 1, 20}, {1, 1, 1, 9});
  EXPECT_EQ(block.own_fastest, Seconds(1));
  EXPECT_EQ(block.own_mean, Seconds(3));
}

TEST(Preemption, NothingIsKnownOfABodyThatWaits) {
  const results::Block block = discounted({9, 13, 9}, {});
  EXPECT_FALSE(block.own_fastest || block.own_mean);
}

}  // namespace
}  // namespace harness::experiment
