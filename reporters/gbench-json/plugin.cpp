// Google Benchmark's JSON, for the tools that read it. It has no aggregate rows but complexity
// fits, since Bencher and github-action-benchmark mistake those for timings, and no row for a case
// without a time.
#include <harness/plugin.hpp>

#include "results/comparison.hpp"
#include "support/measurements.hpp"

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

// What a Google Benchmark case's first process said besides its numbers.
const value::Value* described(const results::Case& result, const char* key) {
  constexpr const char* name = "google-benchmark";
  if (result.processes.empty()) return nullptr;
  const auto& data = result.processes.front().data;
  return data && data->contains(name) ? data->at(name).find(key) : nullptr;
}

struct Fit {
  std::string family, big_o;
  double coefficient = 0, cpu_coefficient = 0, rms = 0;

  static void fields(auto& self, auto&& field) {
    field("family", self.family);
    field("big_o", self.big_o);
    field("coefficient", self.coefficient);
    field("cpu_coefficient", self.cpu_coefficient);
    field("rms", self.rms);
  }
};

void add_fit(const results::Case& result, const Fit& fit, List& rows) {
  const std::size_t start = result.id.rfind('/' + fit.family.substr(0, fit.family.find('/')) + '/');
  const std::string name = result.id.substr(0, start + 1) + fit.family;
  const auto row = [&](const std::string& aggregate, const Map& figures) {
    Map all{{"name", name + '_' + aggregate},
            {"run_name", name},
            {"run_type", "aggregate"},
            {"aggregate_name", aggregate}};
    all.insert(all.end(), figures.begin(), figures.end());
    rows.emplace_back(std::move(all));
  };
  row("BigO", {{"aggregate_unit", "time"},
               {"cpu_coefficient", fit.cpu_coefficient * nanoseconds},
               {"real_coefficient", fit.coefficient * nanoseconds},
               {"big_o", fit.big_o},
               {"time_unit", "ns"}});
  row("RMS", {{"aggregate_unit", "percentage"}, {"rms", fit.rms}});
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
    if (const value::Value* label = described(result, "label")) row.set("label", *label);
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
  const auto document = measurements_in(report);
  const auto* run = std::get_if<results::Results>(&document);
  if (run == nullptr) report.skip("Google Benchmark's format can't hold a comparison");
  const bool per_process = report.param<std::string>("rows") == "processes";
  List rows;
  for (const results::Case& result : run->cases) {
    if (const auto& time = result.time) {
      add_rows(result, per_process ? result.processes : std::vector{overall(result, time->median)},
               rows);
    }
    if (const value::Value* fit = described(result, "complexity"))
      add_fit(result, value::decode<Fit>(*fit), rows);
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
