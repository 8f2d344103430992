#include "gate/budget.hpp"

#include <gtest/gtest.h>

#include "gate/exit_status.hpp"
#include "results/measured.hpp"

namespace harness::gate {
namespace {

std::string breach_of(const results::Budget& budget) {
  const auto findings = check_budgets(
      results::measured({std::vector(44, 0.002)}, {.counters = {{"hits", 3}}}), {budget});
  return findings.empty() ? "" : findings[0].message;
}

TEST(Budget, HoldsUpToAndIncludingItsLimit) {
  EXPECT_EQ(breach_of({"p90", false, {0.002, "s"}}), "");
  EXPECT_EQ(breach_of({"counters.hits", true, {3, ""}}), "");
}

TEST(Budget, SaysWhatWasMeasuredAndAllowed) {
  EXPECT_EQ(breach_of({"median", false, {0.001, "s"}}),
            "median is 2.00 ms, above its budget of 1.00 ms");
  EXPECT_EQ(breach_of({"counters.hits", true, {4, ""}}),
            "counters.hits is 3, below its budget of 4");
}

TEST(Budget, NeverPassesOnNothingOrOnAnotherUnit) {
  EXPECT_NE(breach_of({"counters.hit", true, {0, ""}}).find("didn't measure"), std::string::npos);
  EXPECT_NE(breach_of({"counters.hits", false, {10, "s"}}).find("can't be held against"),
            std::string::npos);
}

TEST(ExitStatus, AFailedCaseWinsOverAFailedGate) {
  results::Results run{.cases = {{.status = results::Status::skipped}}};
  EXPECT_EQ(exit_status(run), ExitStatus::fine);
  run.findings.push_back({.severity = results::Severity::error});
  EXPECT_EQ(exit_status(run), ExitStatus::gate_failed);
  run.cases.push_back({.status = results::Status::timeout});
  EXPECT_EQ(exit_status(run), ExitStatus::case_failed);
}

}  // namespace
}  // namespace harness::gate
