#include "experiment/stopping.hpp"

#include <gtest/gtest.h>

#include "experiment/forecast.hpp"

namespace harness::experiment {
namespace {

// Processes of a second each, whose medians come from `median_of`.
std::uint64_t processes_run(const results::Rules& rules, double (*median_of)(std::uint64_t)) {
  StoppingRule rule(rules);
  while (rule.processes_left(rule.shortfall()) > 0)
    rule.add(Seconds(median_of(rule.processes())), Seconds(1));
  return rule.processes();
}

double steady(std::uint64_t /*process*/) { return 1; }
double two_minds(std::uint64_t process) { return process % 2 == 0 ? 1 : 2; }
double one_bad_start(std::uint64_t process) { return process == 0 ? 3 : 1; }

TEST(Stopping, FiveProcessesAreEnoughWhenTheyAgree) { EXPECT_EQ(processes_run({}, steady), 5U); }

TEST(Stopping, GoesOnUntilThePrecisionIsReached) {
  // From nine processes on, the interval no longer reaches to the slowest one.
  EXPECT_EQ(processes_run({}, one_bad_start), 9U);
}

TEST(Stopping, MaxTimeCoversOnlyTheExtraRounds) {
  EXPECT_EQ(processes_run({}, two_minds), 15U);
  EXPECT_EQ(processes_run({.max_time = Seconds(2.5)}, two_minds), 7U);
  EXPECT_EQ(processes_run({.max_time = Seconds(0)}, two_minds), 5U);
}

TEST(Stopping, AFixedCountIsExact) {
  EXPECT_EQ(processes_run({.processes = {2}}, two_minds), 2U);
  EXPECT_EQ(processes_run({.processes = {8}}, steady), 8U);
}

TEST(Forecast, UsesEachCasesOwnCostOnceItIsKnown) {
  Forecast forecast;
  forecast.add({.left = 5});
  forecast.add({.left = 5});
  EXPECT_FALSE(forecast.remaining());
  forecast.remove({.left = 5});
  forecast.add({1, 4, Seconds(2)});
  EXPECT_EQ(forecast.remaining(), Seconds(18));
  forecast.remove({.left = 5});
  forecast.add({1, 4, Seconds(10)});
  EXPECT_EQ(forecast.remaining(), Seconds(48));
}

}  // namespace
}  // namespace harness::experiment
