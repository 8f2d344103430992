// The plugin that harness_add_google_benchmark() makes of unchanged Google Benchmark sources.
//
// Their main(), if they have one, runs as it does in a program, up to the call that would run the
// benchmarks. The build renames that call to the one here, which lists or measures and returns.
#pragma once

#undef RunSpecifiedBenchmarks
#undef MaybeReenterWithoutASLR

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <functional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "../plugin.hpp"
#include "google_benchmark.hpp"

extern "C" HARNESS_LOCAL __attribute__((weak)) int harness_users_main(int, char**) __asm__("main");

namespace harness::detail::google_benchmark {

class Collector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& rows) override {
    for (const Run& row : rows) {
      const double unit = benchmark::GetTimeUnitMultiplier(row.time_unit);
      const Seconds time(row.GetAdjustedRealTime() / unit);
      const Seconds cpu_time(row.GetAdjustedCPUTime() / unit);
      if (row.report_big_o) {
        output.fits.push_back({row.run_name.str(), name_of(row.complexity), time, cpu_time});
      } else if (row.report_rms) {
        output.fits.back().rms = row.GetAdjustedCPUTime();
      } else if (row.aggregate_name.empty() || (row.aggregate_name == "mean" && is_new(row))) {
        add(row, {time, cpu_time, static_cast<std::uint64_t>(row.iterations)});
      }
    }
  }

  Output output;

 private:
  static std::string name_of(benchmark::BigO complexity) {
    static const std::map<benchmark::BigO, const char*> names{
        {benchmark::o1, "(1)"},      {benchmark::oN, "N"},      {benchmark::oNSquared, "N^2"},
        {benchmark::oNCubed, "N^3"}, {benchmark::oLogN, "lgN"}, {benchmark::oNLogN, "NlgN"}};
    const auto known = names.find(complexity);
    return known == names.end() ? "f(N)" : known->second;
  }

  [[nodiscard]] bool is_new(const Run& row) const {
    return last_ != std::pair(row.family_index, row.per_family_instance_index);
  }

  void add(const Run& row, const Repetition& repetition) {
    if (is_new(row)) output.runs.emplace_back().name = row.run_name.str();
    last_ = {row.family_index, row.per_family_instance_index};
    google_benchmark::Run& run = output.runs.back();
    if (row.skipped == benchmark::internal::SkippedWithError) run.error = row.skip_message;
    if (row.skipped == benchmark::internal::SkippedWithMessage) run.skip_reason = row.skip_message;
    run.repetitions.push_back(repetition);
    run.label = row.report_label;
    for (const auto& [name, counter] : row.counters) {
      const auto flags = static_cast<unsigned>(counter.flags);
      run.counters[name] =
          counter_of(name, counter.value, (flags & benchmark::Counter::kIsRate) != 0,
                     (flags & benchmark::Counter::kInvert) != 0);
    }
  }

  std::pair<std::int64_t, std::int64_t> last_{-1, -1};
};

// The library's settings are global, and the worker may share them. So they are put back after use.
class LinkedLibrary final : public Library {
 public:
  explicit LinkedLibrary(const harness::Context& context)
      : arguments_(context.param<std::vector<std::string>>("args")) {}

  // Calls `work` where the sources' main() runs its benchmarks.
  void enter(const std::function<void()>& work) {
    hook() = [&] {
      hook() = nullptr;
      configure({});
      work();
    };
    if (harness_users_main != nullptr) {
      with_command(arguments_, harness_users_main);
      if (hook())
        throw Error("its main() returned without calling benchmark::RunSpecifiedBenchmarks");
    }
    run_hook();
  }

  static std::size_t run_hook() {
    if (const auto work = hook()) work();
    return 1;
  }

  std::vector<std::string> list(const std::string& filter) override {
    std::stringstream listing;
    Collector collector;
    collector.SetOutputStream(&listing);
    run_with({"--benchmark_list_tests=true"}, filter, collector);
    std::vector<std::string> names;
    for (std::string name; std::getline(listing, name);) names.push_back(name);
    return names;
  }

  Output run(const std::string& filter, const Length& length) override {
    const auto& [min_time, repetitions, iterations] = length;
    const std::string least =
        iterations > 0 ? std::to_string(iterations) + 'x' : Datum(min_time.count()).json() + 's';
    std::vector<std::string> flags{"--benchmark_min_time=" + least};
    if (repetitions) flags.push_back("--benchmark_repetitions=" + std::to_string(*repetitions));
    Collector collector;
    const auto waits_before = waits();
    run_with(flags, filter, collector);
    if (waits() == waits_before) collector.output.usage.busy_time.emplace();
    return std::move(collector.output);
  }

 private:
  static std::function<void()>& hook() {
    static std::function<void()> work;
    return work;
  }

  static std::int64_t waits() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
  }

  // The flags undo what BENCHMARK_* variables have set.
  static void with_command(const std::vector<std::string>& more,
                           const std::function<int(int, char**)>& call) {
    static std::string program = "benchmark";  // the library keeps a pointer to it
    std::vector<std::string> words{"--benchmark_list_tests=false",
                                   "--benchmark_repetitions=1",
                                   "--benchmark_min_warmup_time=0",
                                   "--benchmark_enable_random_interleaving=false",
                                   "--benchmark_report_aggregates_only=false",
                                   "--benchmark_display_aggregates_only=false",
                                   "--benchmark_perf_counters=",
                                   "--benchmark_format=console",
                                   "--benchmark_out_format=json",
                                   "--benchmark_color=false",
                                   "--benchmark_time_unit=ns",
                                   "--benchmark_out="};
    words.insert(words.end(), more.begin(), more.end());
    std::vector<char*> pointers{program.data()};
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    call(static_cast<int>(words.size() + 1), pointers.data());
  }

  static void configure(std::vector<std::string> flags) {
    flags.emplace_back("--benchmark_dry_run=false");  // which older versions leave alone
    flags.emplace_back("--benchmark_out=");
    with_command(flags, [](int count, char** words) {
      benchmark::Initialize(&count, words);
      return 0;
    });
  }

  void run_with(std::vector<std::string> flags, const std::string& filter, Collector& collector) {
    flags.insert(flags.begin(), arguments_.begin(), arguments_.end());
    configure(flags);
    benchmark::RunSpecifiedBenchmarks(&collector, filter);
    configure({});
  }

  std::vector<std::string> arguments_;
};

inline void expand_linked(Expansion& expansion) {
  LinkedLibrary library(expansion);
  library.enter([&] { add_cases(expansion, library); });
}

inline void run_linked(State& state) {
  LinkedLibrary library(state);
  library.enter([&] { measure(state, library); });
}

HARNESS_BENCHMARK(run_linked)
    .name("run")
    .help("Each benchmark of the Google Benchmark sources that this plugin was built from")
    .with(common_parameters)
    .expand(expand_linked);

}  // namespace harness::detail::google_benchmark

// NOLINTBEGIN(misc-definitions-in-headers,readability-identifier-naming): one file includes this
namespace benchmark {

using Linked = harness::detail::google_benchmark::LinkedLibrary;
using Display = BenchmarkReporter*;

std::size_t HarnessRunBenchmarks() { return Linked::run_hook(); }
std::size_t HarnessRunBenchmarks(std::string) { return Linked::run_hook(); }
std::size_t HarnessRunBenchmarks(Display) { return Linked::run_hook(); }
std::size_t HarnessRunBenchmarks(Display, std::string) { return Linked::run_hook(); }
std::size_t HarnessRunBenchmarks(Display, Display) { return Linked::run_hook(); }
std::size_t HarnessRunBenchmarks(Display, Display, std::string) { return Linked::run_hook(); }

// The library's own would replace the worker by another process.
void HarnessKeepProcess(int, char**) {}

}  // namespace benchmark
// NOLINTEND(misc-definitions-in-headers,readability-identifier-naming)
