// Two other kinds of body: one that uses up its input, and one that a team of threads runs.
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <atomic>

HARNESS_PLUGIN("bodies", "1.0");

static void sort_four(harness::State& state) {
  state.measure_fresh([] { return std::array{3, 1, 4, 2}; },
                      [](auto& numbers) { std::sort(numbers.begin(), numbers.end()); });
}
HARNESS_BENCHMARK(sort_four);

static void contend(harness::State& state) {
  std::atomic<long> shared{0};
  state.measure_team(state.param<int>("team"), [&](int /*thread*/) { ++shared; });
}
HARNESS_BENCHMARK(contend).sweep("team", {1, 2}, "Threads that add to one counter");
