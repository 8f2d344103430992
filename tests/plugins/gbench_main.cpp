// A Google Benchmark program with a main() of its own, and the library's less usual features.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void fixed(benchmark::State& state, double seconds) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
  using benchmark::Counter;
  state.counters["hits"] = Counter(3, Counter::kIsIterationInvariantRate);
  state.counters["latency"] = Counter(1, Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["size"] = 5;
  state.SetLabel("the <fast> path");
}

void squares(benchmark::State& state) {
  const auto size = static_cast<double>(state.range(0));
  while (state.KeepRunning()) state.SetIterationTime(size * size * 1e-5);
  state.SetComplexityN(state.range(0));
}
BENCHMARK(squares)->UseManualTime()->Arg(4)->Arg(8)->Arg(16)->Complexity(benchmark::oNSquared);

// With FLUSH, every other iteration takes five times as long, but never the first.
void flushes(benchmark::State& state) {
  const double other = std::getenv("FLUSH") == nullptr ? 0.04 : 0.2;
  for (int count = 1; state.KeepRunning(); ++count)
    state.SetIterationTime(count % 2 == 0 ? other : 0.04);
}

// With QUICK, it keeps as much in half the time.
void keeps(benchmark::State& state) {
  std::vector<std::vector<char>> kept;
  while (state.KeepRunning()) {
    kept.emplace_back(20'000, 1);
    state.SetIterationTime(std::getenv("QUICK") == nullptr ? 2e-3 : 1e-3);
  }
}

}  // namespace

int main(int count, char** arguments) {
  std::printf("library 2.1, process %d\n", ::getpid());
  benchmark::Initialize(&count, arguments);
  const char* const slow = std::getenv("BENCHMARK_SLOW");
  benchmark::RegisterBenchmark("copy", fixed, 1e-3)->UseManualTime();
  benchmark::RegisterBenchmark("copy", fixed, slow == nullptr ? 9e-3 : 18e-3)->UseManualTime();
  if (std::getenv("MORE") != nullptr) {
    benchmark::RegisterBenchmark("flushes", flushes)->UseManualTime();
    benchmark::RegisterBenchmark("keeps", keeps)->UseManualTime();
    benchmark::RegisterBenchmark("family",
                                 [](benchmark::State& state) {
                                   if (state.range(0) == 0) std::abort();
                                   fixed(state, 1e-3);
                                 })
        ->UseManualTime()
        ->DenseRange(0, 2);
  }
  benchmark::RunSpecifiedBenchmarks();
  std::puts("bye");
}
