#include "experiment/block_plan.hpp"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;
using Blocks = std::vector<protocol::Request>;

// For one of two arms that cost the same.
Blocks blocks_of(Seconds cost, const Quota& quota) {
  BlockPlan plan(quota);
  Random random(0);
  Blocks blocks;
  Seconds own{0};
  while (const auto block = plan.next(cost, 2 * own, own, random)) {
    blocks.push_back(*block);
    own += block->span.value_or(cost * static_cast<double>(block->rewarm + block->samples));
  }
  return blocks;
}

Blocks blocks_of(Seconds cost, Seconds length, std::optional<std::uint64_t> samples = {}) {
  return blocks_of(cost, {.samples = samples, .length = length});
}

TEST(BlockPlan, GoesOnForTheReplicatesLength) {
  EXPECT_EQ(blocks_of(1ms, 10ms).size(), 4U);
  EXPECT_NEAR(static_cast<int>(blocks_of(1ms, 1s).size()), 40, 2);
}

TEST(BlockPlan, ASpanIsTakenInQuartersWithNoUntimedCalls) {
  const Blocks blocks = blocks_of(1ms, {.span = 10s});
  ASSERT_EQ(blocks.size(), 4U);
  for (const auto& block : blocks) {
    EXPECT_EQ(block.span, 2.5s);
    EXPECT_EQ(block.rewarm, 0U);
  }
}

TEST(BlockPlan, ALongSampleCanDoWithoutRewarming) {
  for (const auto& block : blocks_of(1s, {.rewarms_below = 100ms})) EXPECT_EQ(block.rewarm, 0U);
}

TEST(BlockPlan, EachSideGoesFirstEquallyOften) {
  for (Seconds length = 0s; length < 1s; length += 13ms)
    EXPECT_EQ(blocks_of(1ms, length).size() % 2, 0U);
}

TEST(BlockPlan, EveryBlockRewarmsAndNotAlwaysAlike) {
  std::set<std::uint64_t> counts;
  for (const auto& block : blocks_of(1ms, 1s)) counts.insert(block.rewarm);
  EXPECT_EQ(counts, (std::set<std::uint64_t>{4, 5}));
  counts.clear();
  for (const auto& block : blocks_of(1s, 1s, 20)) {
    counts.insert(block.rewarm);
    EXPECT_EQ(block.samples, 1U);
  }
  EXPECT_EQ(counts, (std::set<std::uint64_t>{1, 2}));
}

TEST(BlockPlan, TakesExactlyTheSamplesAskedFor) {
  for (const std::uint64_t wanted : {1U, 3U, 10U, 1000U}) {
    std::uint64_t taken = 0;
    for (const auto& block : blocks_of(1ms, 1s, wanted)) taken += block.samples;
    EXPECT_EQ(taken, wanted);
  }
}

}  // namespace
}  // namespace harness::experiment
