// The same bodies under Google Benchmark alone: peer NAME THREADS PARTS PERIOD STALL [FLAG...]
// With no flag, it makes one call, as a command.
#include <benchmark/benchmark.h>

#include <span>
#include <string>

#include "work.hpp"

int main(int count, char** arguments) {
  const std::span words(arguments, static_cast<std::size_t>(count));
  if (words.size() < 6) return 2;
  auto body = gate_bench::make_body(gate_bench::make_work(words[1], std::stoi(words[2])),
                                    std::stoi(words[3]), std::stoi(words[4]), std::stoi(words[5]));
  if (words.size() == 6) {
    body();
    return 0;
  }
  benchmark::Initialize(&count, arguments);
  benchmark::RegisterBenchmark("work", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) body();
  })->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
