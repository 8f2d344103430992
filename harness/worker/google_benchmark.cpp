#include "worker/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <boost/version.hpp>
#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/usage.hpp"

namespace harness::worker {
namespace {

class CpuTimeReader final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) total += Seconds(run.cpu_accumulated_time);
  }

  Seconds total{0};
};

using Loop = std::function<void(benchmark::State&)>;

// Runs `loop` exactly once: with a fixed iteration count, the library doesn't calibrate. A plugin
// may have benchmarks of its own in the same registry, so that is never cleared.
Seconds run_once(std::uint64_t iterations, const Loop& loop) {
  static const Loop* current = nullptr;
  static auto* const block =
      benchmark::RegisterBenchmark("harness-block",
                                   [](benchmark::State& state) { (*current)(state); })
          ->UseManualTime()
          ->MeasureProcessCPUTime();
  current = &loop;
  block->Iterations(static_cast<benchmark::IterationCount>(iterations));
  CpuTimeReader reader;
  benchmark::RunSpecifiedBenchmarks(&reader, "^harness-block/");
  current = nullptr;
  return reader.total;
}

}  // namespace

void start_google_benchmark() {
  // The library takes its defaults from BENCHMARK_* variables, which the user may have set for
  // other programs. It keeps a pointer to the first argument.
  static std::vector<std::string> flags{"harness-worker",
                                        "--benchmark_repetitions=1",
                                        "--benchmark_min_warmup_time=0",
                                        "--benchmark_list_tests=false",
                                        "--benchmark_dry_run=false",
                                        "--benchmark_out=",
                                        "--benchmark_perf_counters=",
                                        "--benchmark_format=console",
                                        "--benchmark_out_format=json",
                                        "--benchmark_time_unit=ns"};
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  run_once(1, [](benchmark::State& state) {
    while (state.KeepRunning()) state.SetIterationTime(0);
  });
}

Seconds run_timed_block(Sampler& sampler, std::uint64_t samples, std::uint64_t calls,
                        const OnSample& on_sample) {
  std::exception_ptr failure;
  Seconds children = -platform::children_cpu_time();
  const auto off_the_clock = [&](benchmark::State& state, bool pauses, const auto& work) {
    if (!pauses) return work();
    state.PauseTiming();
    children += platform::children_cpu_time();
    work();
    children -= platform::children_cpu_time();
    state.ResumeTiming();
  };
  const Seconds own = run_once(samples, [&](benchmark::State& state) {
    try {
      while (state.KeepRunning()) {
        off_the_clock(state, sampler.pauses(), [&] { sampler.prepare(calls); });
        const Sample sample = sampler.time(calls);
        off_the_clock(state, sampler.concludes(), [&] { sampler.conclude(); });
        state.SetIterationTime(sample.time.count());
        on_sample(sample);
      }
    } catch (...) {
      failure = std::current_exception();
      state.SkipWithError("failed");
    }
  });
  if (failure) std::rethrow_exception(failure);
  return own + std::max(Seconds(0), children + platform::children_cpu_time());
}

results::Machine survey_machine() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  results::Machine machine{
      .cpus = cpu.num_cpus, .mhz = cpu.cycles_per_second / 1e6, .load_average = cpu.load_avg};
  if (cpu.scaling != benchmark::CPUInfo::UNKNOWN) {
    machine.frequency_scaling = cpu.scaling == benchmark::CPUInfo::ENABLED;
  }
  for (const auto& cache : cpu.caches) {
    machine.caches.push_back({cache.type, cache.level,
                              Bytes{static_cast<std::uint64_t>(cache.size)}, cache.num_sharing});
  }
  machine.libraries = {
      {"google-benchmark", HARNESS_BENCHMARK_VERSION},
      {"boost", fmt::format("{}.{}", BOOST_VERSION / 100000, BOOST_VERSION / 100 % 1000)}};
  return machine;
}

}  // namespace harness::worker
