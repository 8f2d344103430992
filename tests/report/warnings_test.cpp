#include "report/warnings.hpp"

#include <gtest/gtest.h>

#include <random>

#include "results/measured.hpp"
#include "supervisor/environment.hpp"

namespace harness::report {
namespace {

using results::measured;
using Processes = std::vector<std::vector<double>>;
using Checks = std::vector<std::string>;

Checks checks_of(const results::Case& result) {
  Checks checks;
  for (const auto& finding : measurement_warnings(result)) checks.push_back(finding.check);
  return checks;
}

// Five processes of 30 samples, in milliseconds.
Processes made_by(const auto& time_of) {
  Processes processes(5, std::vector<double>(30));
  for (int process = 0; process < 5; ++process) {
    for (int sample = 0; sample < 30; ++sample)
      processes[process][sample] = 1e-3 * time_of(process, sample);
  }
  return processes;
}

TEST(Warnings, NoneForOrdinaryJitter) {
  std::mt19937 random(1);
  std::normal_distribution jitter(1.0, 0.02);
  for (int trial = 0; trial < 200; ++trial) {
    EXPECT_EQ(checks_of(measured(made_by([&](int, int) { return jitter(random); }))), Checks{});
  }
}

TEST(Warnings, ABenchmarkThatForgotToMeasure) {
  EXPECT_EQ(checks_of({}), Checks{"unmeasured"});
  EXPECT_EQ(checks_of({.counters = {{"files", 3}}}), Checks{});
  EXPECT_EQ(checks_of({.status = results::Status::skipped}), Checks{});
}

TEST(Warnings, NoiseBetweenProcessesOrWithinThem) {
  EXPECT_EQ(checks_of(measured(made_by([](int process, int) { return 1 + (process % 2 * 0.2); }))),
            Checks{"noise"});
  EXPECT_EQ(checks_of(measured(made_by([](int, int sample) { return 1 + (sample % 3 * 0.4); }))),
            Checks{"noise"});
}

TEST(Warnings, DriftWithinProcessesSaysWhichWay) {
  const auto message = [](double slope) {
    const auto found = measurement_warnings(
        measured(made_by([&](int, int sample) { return 1 + (sample * slope); })));
    EXPECT_EQ(found.at(0).check, "drift");
    return found.at(0).message;
  };
  EXPECT_NE(message(0.01).find("slower within a process"), std::string::npos);
  EXPECT_NE(message(-0.01).find("longer 'warmup'"), std::string::npos);
}

TEST(Warnings, DriftAcrossTheRun) {
  EXPECT_EQ(checks_of(measured(made_by([](int process, int) { return 1 + (process * 0.03); }))),
            (Checks{"noise", "drift"}));
}

TEST(Warnings, OutliersOnlyWhenTheyMoveTheMean) {
  EXPECT_EQ(checks_of(measured(made_by([](int, int sample) { return sample % 10 == 4 ? 3 : 1; }))),
            Checks{"outliers"});
  EXPECT_EQ(checks_of(measured(
                made_by([](int process, int sample) { return process + sample == 0 ? 3 : 1; }))),
            Checks{});
}

TEST(Warnings, AWarmUpThatNeverSettled) {
  EXPECT_EQ(checks_of(measured({{1e-3}}, {.settled = false})), Checks{"warmup"});
  EXPECT_EQ(checks_of(measured({{1e-3}}, {.settled = true})), Checks{});
}

TEST(Warnings, ARemovedBodyOrASampleTooShortToTime) {
  EXPECT_EQ(checks_of(measured({{3e-17}}, {.iterations = 1'000'000'000})),
            Checks{"optimized-away"});
  EXPECT_EQ(checks_of(measured({{3e-10}}, {.iterations = 1'000'000})), Checks{"optimized-away"});
  EXPECT_EQ(checks_of(measured({{8e-10}}, {.iterations = 1'000'000})), Checks{});
  EXPECT_EQ(checks_of(measured({{4e-8}})), Checks{"clock"});
}

TEST(Warnings, ABusyMachineIsJudgedByItsSize) {
  EXPECT_TRUE(supervisor::busy_warning(Seconds(9), Seconds(10), 2));
  EXPECT_FALSE(supervisor::busy_warning(Seconds(1), Seconds(10), 2));
  EXPECT_FALSE(supervisor::busy_warning(Seconds(20), Seconds(10), 64));
  EXPECT_FALSE(supervisor::busy_warning(Seconds(0.02), Seconds(0.02), 2));
  // A quota of 2 on a host of 64.
  EXPECT_FALSE(supervisor::busy_warning(Seconds(400), Seconds(10), 2, 62));
  EXPECT_TRUE(supervisor::busy_warning(Seconds(630), Seconds(10), 2, 62));
}

TEST(ThrottlingWarning, NeedsAQuotaAndAShareOfTheRun) {
  EXPECT_TRUE(supervisor::throttling_warning(Seconds(1), Seconds(10), 0.5));
  EXPECT_FALSE(supervisor::throttling_warning(Seconds(0.01), Seconds(10), 0.5));
  EXPECT_FALSE(supervisor::throttling_warning(Seconds(1), Seconds(10), std::nullopt));
}

}  // namespace
}  // namespace harness::report
