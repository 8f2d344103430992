// Axes that are declared in code: types, and a parameter's default values.
#include <harness/plugin.hpp>

#include <cstddef>
#include <numeric>
#include <vector>

HARNESS_PLUGIN("sweeps", "1.0");

template <class T>
static void sum(harness::State& state) {
  const std::vector<T> xs(state.param<std::size_t>("size"), 1);
  state.measure([&] { return std::accumulate(xs.begin(), xs.end(), T{0}); });
  state.throughput("bytes", xs.size() * sizeof(T), "B/s");
}
HARNESS_TYPED_BENCHMARK(sum, harness::types<int, double>())
    .sweep("size", harness::powers_of_two(1024, 8192), "Elements to add")
    .at_least(1);
