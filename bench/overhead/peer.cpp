// The same bodies under Google Benchmark alone.
#include <benchmark/benchmark.h>

#include "work.hpp"

namespace overhead {
namespace {

template <int Steps>
void chain(benchmark::State& state) {
  std::uint64_t x = 1;
  for ([[maybe_unused]] auto iteration : state) work<Steps>(x);
}
BENCHMARK(chain<tiny>)->Name("tiny");
BENCHMARK(chain<small>)->Name("small");
BENCHMARK(chain<large>)->Name("large");

// Its way to reset an input is to pause the clock.
void fresh(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::uint64_t x = 1;
    benchmark::DoNotOptimize(x);
    state.ResumeTiming();
    work<fresh_steps>(x);
  }
}
BENCHMARK(fresh);

// It has no ranges. Pausing the clock is its way to mark off part of a body.
void range(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    state.ResumeTiming();
  }
}
BENCHMARK(range);

}  // namespace
}  // namespace overhead
