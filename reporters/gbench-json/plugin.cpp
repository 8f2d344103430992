// Google Benchmark's JSON, for the tools that read it. It has no aggregate rows, since Bencher and
// github-action-benchmark mistake those for timings, and no row for a case without a time.
#include <harness/plugin.hpp>

#include "results/comparison.hpp"

HARNESS_PLUGIN("gbench-json", HARNESS_VERSION);

namespace harness::reporters {
namespace {

using value::List;
using value::Map;

constexpr double nanoseconds = 1e9;

value::Value context_of(const results::Results& run) {
  const results::Machine& machine = run.machine;
  List caches;
  for (const results::Cache& cache : machine.caches) {
    caches.emplace_back(Map{{"type", cache.type},
                            {"level", cache.level},
                            {"size", cache.size.count},
                            {"num_sharing", cache.shared_by}});
  }
  return Map{{"date", run.date},
             {"host_name", machine.host},
             {"executable", run.suite},
             {"num_cpus", machine.cpus},
             {"mhz_per_cpu", machine.mhz},
             {"cpu_scaling_enabled", machine.frequency_scaling.value_or(false)},
             {"caches", caches},
             {"load_avg", value::encode(machine.load_average)}};
}

// One process that stands for all of them.
results::Process overall(const results::Case& result, Seconds median) {
  return {.iterations = result.processes.empty() ? 1 : result.processes.front().iterations,
          .samples = {median.count()},
          .cpu_time = result.cpu_time.value_or(Seconds(0)),
          .counters = result.counters};
}

void add_rows(const results::Case& result, const std::vector<results::Process>& processes,
              List& rows) {
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const results::Process& process = processes[index];
    value::Value row = Map{{"name", result.id},
                           {"run_name", result.id},
                           {"run_type", "iteration"},
                           {"repetitions", processes.size()},
                           {"repetition_index", index},
                           {"threads", 1},
                           {"iterations", process.iterations * process.samples.size()},
                           {"real_time", stats::median(process.samples) * nanoseconds},
                           {"cpu_time", process.cpu_time.count() * nanoseconds},
                           {"time_unit", "ns"}};
    if (result.sample_input) row.set("label", "sample input");
    // As counters, which are numbers.
    if (const auto& relative = result.relative) {
      row.set("relative", relative->ratio);
      if (relative->ci) row.set("relative_low", relative->ci->low);
      if (relative->ci) row.set("relative_high", relative->ci->high);
    }
    for (const auto& [name, number] : process.counters) {
      if (row.find(name) == nullptr) row.set(name, number);
    }
    rows.push_back(std::move(row));
  }
}

void gbench_json(Report& report) {
  const auto document = results::read_document(report.json());
  const auto* run = std::get_if<results::Results>(&document);
  if (run == nullptr) report.skip("Google Benchmark's format can't hold a comparison");
  const bool per_process = report.param<std::string>("rows") == "processes";
  List rows;
  for (const results::Case& result : run->cases) {
    if (const auto& time = result.time) {
      add_rows(result, per_process ? result.processes : std::vector{overall(result, time->median)},
               rows);
    }
  }
  report.write(value::to_json(Map{{"context", context_of(*run)}, {"benchmarks", std::move(rows)}}) +
               '\n');
}

}  // namespace

HARNESS_REPORTER(gbench_json)
    .name("gbench-json")
    .help("Google Benchmark's JSON, for compare.py, Bencher and github-action-benchmark")
    .extension("gbench.json")
    .param("rows", "processes",
           "A row for each process, which compare.py tests, or one for each case")
    .choices({"processes", "cases"});

}  // namespace harness::reporters
