#include "worker/arrivals.hpp"

#include <gtest/gtest.h>

#include "worker/rate_search.hpp"

namespace harness::worker {
namespace {

// By Pollaczek and Khinchine, the mean wait is ρS / 2(1 − ρ) where every call takes S.
TEST(Arrivals, QueueAsMD1Does) {
  constexpr int calls = 1'000'000;
  Arrivals arrivals(350, 0);
  Seconds latency{0}, idle{0};
  for (int i = 0; i < calls; ++i) {
    idle += arrivals.arrive();
    latency += arrivals.serve(Seconds(0.002));
  }
  EXPECT_NEAR(latency.count() / calls, 0.002 + (0.7 * 0.002 / 0.6), 5e-5);
  EXPECT_NEAR(idle.count() * 350 / calls, 0.3, 0.005);
  EXPECT_NEAR(arrivals.utilization(), 0.7, 1e-6);
  EXPECT_FALSE(arrivals.is_hopeless());
}

TEST(Arrivals, AStallDelaysTheCallsThatArriveDuringIt) {
  Arrivals arrivals(1000, 0);
  int late = 0;
  for (int i = 0; i < 5000; ++i) {
    arrivals.arrive();
    late += arrivals.serve(Seconds(i == 10 ? 1 : 0)) > Seconds(0.1) ? 1 : 0;
  }
  EXPECT_NEAR(late, 900, 100);
}

TEST(RateSearch, EndsJustBelowTheLimitOrFindsNone) {
  for (const double limit : {70.0, 333.0, 999.0}) {
    const auto rate = search_rate(1000, [&](double tried) { return tried <= limit; });
    EXPECT_LE(rate.value(), limit);
    EXPECT_GT(rate.value(), limit - 20);
  }
  EXPECT_FALSE(search_rate(1000, [](double tried) { return tried <= 50; }));
}

TEST(Arrivals, ForeseeTheLongRunFromOneCall) {
  // By Erlang's formula for M/D/1, 1% of 2 ms calls wait for over 8 ms at 280 a second.
  Arrivals arrivals(280, 1);
  arrivals.arrive();
  arrivals.serve(Seconds(0.002));
  EXPECT_NEAR(arrivals.late_share_in_long_run(Seconds(0.01)), 0.01, 0.002);
}

}  // namespace
}  // namespace harness::worker
