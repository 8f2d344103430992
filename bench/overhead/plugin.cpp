#include <harness/plugin.hpp>

#include <chrono>
#include <string>
#include <vector>

#include "work.hpp"

HARNESS_PLUGIN("overhead", "1.0");

namespace overhead {
namespace {

template <int Steps>
void chain(harness::State& state) {
  state.measure([x = std::uint64_t{1}]() mutable { work<Steps>(x); });
}
HARNESS_BENCHMARK(chain<tiny>).name("tiny").param("copy", 0, "Tells cases apart");
HARNESS_BENCHMARK(chain<small>).name("small");
HARNESS_BENCHMARK(chain<large>).name("large");

void fresh(harness::State& state) {
  state.measure_fresh([] { return std::uint64_t{1}; },
                      [](std::uint64_t& x) { work<fresh_steps>(x); });
}
HARNESS_BENCHMARK(fresh);

void spin(harness::State& state) {
  state.measure([] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (std::chrono::steady_clock::now() < end) {
    }
  });
}
HARNESS_BENCHMARK(spin);

// With no work beside it, so that none of its cost can hide.
void range(harness::State& state) {
  state.measure([] { const harness::Range unheard("unheard"); });
}
HARNESS_BENCHMARK(range);

// When they are recorded, the outer range's time is the whole cost of the inner ones.
void ranges(harness::State& state) {
  state.measure([] {
    const harness::Range outer("outer");
    for (int i = 0; i < 1000; ++i) const harness::Range inner("one of a thousand");
  });
}
HARNESS_BENCHMARK(ranges);

// No work, and as much to report as it is asked for.
void bulk(harness::State& state) {
  std::vector<std::string> names(state.param<std::size_t>("ranges"));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = "range " + std::to_string(i);
  state.measure([&] {
    for (const std::string& name : names) const harness::Range range(name);
  });
  harness::Table table("Rows", {"Name", "Number"});
  const int rows = state.param<int>("rows");
  for (int row = 0; row < rows; ++row) table.row({"row " + std::to_string(row), row});
  state.section(table);
}
HARNESS_BENCHMARK(bulk).param("ranges", 0).param("rows", 0).param("copy", 0, "Tells cases apart");

}  // namespace
}  // namespace overhead
