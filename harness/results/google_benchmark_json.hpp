// Google Benchmark's JSON. The functions give nothing for JSON of another kind, and throw
// value::FormatError.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace harness::results {

struct GoogleBenchmarkFile {
  struct Row {
    std::uint64_t iterations = 1;
    Seconds time{0}, cpu_time{0};            // per iteration
    std::map<std::string, double> counters;  // NaN for one that wasn't finite
    std::string label;
  };

  // One benchmark. Two with the same name stay apart.
  struct Benchmark {
    std::string name;
    std::optional<std::string> error, skip_reason;
    std::vector<Row> repetitions;  // none if only the aggregates were kept
    std::optional<Row> mean, stddev;
    std::uint64_t repetition_count = 1;
  };

  struct Fit {
    std::string family, big_o;
    Seconds coefficient{0}, cpu_coefficient{0};
    double rms = 0;
  };

  std::string date, host;
  int cpus = 0;
  std::vector<Cache> caches;
  std::string commit;  // if --benchmark_context gave one
  std::vector<Benchmark> benchmarks;
  std::vector<Fit> fits;
};

std::optional<GoogleBenchmarkFile> parse_google_benchmark_json(std::string_view json);

// As results, with each repetition as a process of one sample. The second benchmark with a name is
// NAME#2.
std::optional<Results> read_google_benchmark_json(std::string_view json);

}  // namespace harness::results
