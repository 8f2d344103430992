#include "history/movements.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace harness::history {
namespace {

Movements found_in(int count, double noise, const std::function<double(int)>& level) {
  std::mt19937 random(1);
  std::vector<double> values;
  values.reserve(count);
  for (int run = 0; run < count; ++run)
    values.push_back(level(run) * (1 + (noise * ((static_cast<double>(random()) / 0x1p31) - 1))));
  return movements_in(values, {0.03});
}

TEST(Movements, NoiseAndSpikesAreNoChange) {
  EXPECT_TRUE(found_in(200, 0.04, [](int run) { return run % 17 == 0 ? 1.5 : 1; }).shifts.empty());
  for (int count = 1; count < 9; ++count)
    EXPECT_TRUE(found_in(count, 0.05, [](int) { return 1; }).shifts.empty());
}

TEST(Movements, AStepAndItsUndoing) {
  const auto shifts =
      found_in(200, 0.02, [](int run) { return run >= 90 && run < 95 ? 1.2 : 1; }).shifts;
  ASSERT_EQ(shifts.size(), 2U);
  EXPECT_EQ(shifts[0].begin, 90U);
  EXPECT_EQ(shifts[1].end, 95U);
  EXPECT_NEAR(shifts[0].after / shifts[0].before, 1.2, 0.02);
}

TEST(Movements, ManyStepsDoNotHideEachOther) {
  EXPECT_EQ(found_in(200, 0.02, [](int run) { return run / 20 % 2 == 0 ? 1 : 1.08; }).shifts.size(),
            9U);
}

TEST(Movements, ACreepIsOneChangeEvenInSmallExactSteps) {
  for (const auto& [noise, length] : {std::pair{0.02, 1}, {0.0, 1}, {0.0, 20}}) {
    const auto level = [stair = length](int run) { return 1 + (0.0005 * (run - (run % stair))); };
    const auto shifts = found_in(200, noise, level).shifts;
    ASSERT_EQ(shifts.size(), 1U);
    EXPECT_GT(shifts[0].end, shifts[0].begin + 100);
    EXPECT_NEAR(shifts[0].after / shifts[0].before, 1.095, 0.02);
  }
}

TEST(Movements, TwoLastRunsMakeAChangeAndOneDoesNot) {
  EXPECT_EQ(found_in(30, 0.01, [](int run) { return run >= 28 ? 1.5 : 1; }).shifts.at(0).begin,
            28U);
  const Movements one = found_in(30, 0.01, [](int run) { return run == 29 ? 1.5 : 1; });
  EXPECT_TRUE(one.shifts.empty());
  EXPECT_TRUE(one.last_stands_out);
}

TEST(Movements, ACountThatLeavesZero) {
  const stats::Shift shift = found_in(8, 0, [](int run) { return run < 4 ? 0 : 3; }).shifts.at(0);
  EXPECT_EQ(shift.begin, 4U);
  EXPECT_EQ(shift.before, 0);
  EXPECT_EQ(shift.after, 3);
}

}  // namespace
}  // namespace harness::history
