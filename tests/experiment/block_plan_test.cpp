#include "experiment/block_plan.hpp"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;
using Blocks = std::vector<protocol::Request>;

Blocks blocks_of(Seconds cost, Seconds start_up, results::Count samples = {}) {
  BlockPlan plan(samples, 12s, start_up, 0);
  Blocks blocks;
  Seconds elapsed{0};
  while (const auto block = plan.next(cost, elapsed)) {
    blocks.push_back(*block);
    elapsed += 2 * cost * static_cast<double>(block->rewarm + block->samples);
  }
  return blocks;
}

TEST(BlockPlan, ASlowStartUpGetsALongerPairWithinTheTime) {
  EXPECT_EQ(blocks_of(1ms, 10ms).size(), 4U);
  EXPECT_NEAR(static_cast<int>(blocks_of(1ms, 1s).size()), 40, 2);
  EXPECT_NEAR(static_cast<int>(blocks_of(1ms, 60s).size()), 80, 2);
}

TEST(BlockPlan, EachSideGoesFirstEquallyOften) {
  for (Seconds start_up = 0s; start_up < 1s; start_up += 13ms)
    EXPECT_EQ(blocks_of(1ms, start_up).size() % 2, 0U);
}

TEST(BlockPlan, EveryBlockRewarmsAndNotAlwaysAlike) {
  std::set<std::uint64_t> counts;
  for (const auto& block : blocks_of(1ms, 1s)) counts.insert(block.rewarm);
  EXPECT_EQ(counts, (std::set<std::uint64_t>{4, 5}));
  counts.clear();
  for (const auto& block : blocks_of(1s, 1s, {20})) {
    counts.insert(block.rewarm);
    EXPECT_EQ(block.samples, 1U);
  }
  EXPECT_EQ(counts, (std::set<std::uint64_t>{1, 2}));
}

TEST(BlockPlan, TakesExactlyTheSamplesAskedFor) {
  for (const std::uint64_t wanted : {1U, 3U, 10U, 1000U}) {
    std::uint64_t taken = 0;
    for (const auto& block : blocks_of(1ms, 1s, {wanted})) taken += block.samples;
    EXPECT_EQ(taken, wanted);
  }
}

}  // namespace
}  // namespace harness::experiment
