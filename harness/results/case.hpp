// One case's result.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/machine.hpp"
#include "results/outcome.hpp"
#include "results/rules.hpp"
#include "stats/interval.hpp"

namespace harness::stats {
value::Value to_value(const Interval& interval);
void from_value(const value::Value& value, Interval& interval);
}  // namespace harness::stats

namespace harness::results {

// Per iteration. `median` and `ci95` are over the processes' medians, and the rest over all
// samples.
struct Time {
  Seconds median{0}, mean{0}, stddev{0}, min{0}, max{0}, p10{0}, p90{0}, p99{0};
  std::optional<stats::Interval> ci95;

  // Half the interval, relative to the median.
  [[nodiscard]] std::optional<Ratio> margin() const;

  static void statistics(auto& self, auto&& field) {
    field("median", self.median);
    field("mean", self.mean);
    field("stddev", self.stddev);
    field("min", self.min);
    field("max", self.max);
    field("p10", self.p10);
    field("p90", self.p90);
    field("p99", self.p99);
  }

  static void fields(auto& self, auto&& field) {
    statistics(self, [&](const char* key, auto& time) { field(key, time, value::required); });
    field("ci95", self.ci95, value::nullable);
  }
};

struct Range {
  std::string name;  // the path, joined by slashes
  RangeTimes times;  // over processes: the median of medians, and the means of the rest
  std::optional<stats::Interval> ci95;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    RangeTimes::fields(self.times, field);
    field("ci95", self.ci95, value::nullable);
  }
};

// A case's time over that of its baseline, with which it was interleaved.
struct Relative {
  std::string to;  // the baseline's id
  double ratio = 1;
  std::optional<stats::Interval> ci;  // at 95%; it takes two replicates
  std::vector<double> ratios;         // one for each replicate

  static void fields(auto& self, auto&& field) {
    field("to", self.to, value::required);
    field("ratio", self.ratio, value::required);
    field("ci", self.ci, value::nullable);
    field("ratios", self.ratios);
  }
};

struct Case {
  std::string id;
  std::string use;
  value::Value params = value::Map{};
  Status status = Status::ok;
  std::string message;
  std::string stderr_tail;
  std::optional<std::string> sample_input;
  Rules rules;
  std::map<std::string, std::string> env;
  std::optional<std::string> python;  // the interpreter, if the case ran inside one
  std::optional<Versions> libraries;  // those found at run time
  std::optional<Ratio> threshold;
  std::optional<std::vector<std::string>> budgeted;  // the metrics that have a budget
  std::vector<std::string> traced_by;
  Timing timing = Timing::wall;
  std::optional<Time> time;
  std::optional<Relative> relative;
  std::optional<Seconds> setup_time, first_call_time, cpu_time;  // medians over processes
  std::optional<Bytes> peak_memory;                              // the largest
  std::vector<Process> processes;
  std::map<std::string, double> counters;
  std::map<std::string, CounterInfo> counter_info;
  std::vector<Range> ranges;
  std::vector<Section> sections;
  std::vector<Finding> findings;
  std::vector<std::string> params_read;
  std::optional<Machine> machine;     // in a merged run
  std::optional<std::uint32_t> seed;  // likewise

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("use", self.use);
    field("params", self.params);
    field("status", self.status, value::required);
    field("message", self.message);
    field("stderr", self.stderr_tail);
    field("sample_input", self.sample_input);
    field("measure", self.rules);
    field("env", self.env);
    field("python", self.python);
    field("libraries", self.libraries);
    field("threshold", self.threshold);
    field("budgeted", self.budgeted);
    field("traced_by", self.traced_by);
    field("timing", self.timing);
    field("time", self.time);
    field("relative", self.relative);
    field("setup_time", self.setup_time);
    field("first_call_time", self.first_call_time);
    field("cpu_time", self.cpu_time);
    field("peak_memory", self.peak_memory);
    field("processes", self.processes);
    field("counters", self.counters);
    field("counter_info", self.counter_info);
    field("ranges", self.ranges);
    field("sections", self.sections);
    field("findings", self.findings);
    field("params_read", self.params_read);
    field("machine", self.machine);
    field("seed", self.seed);
  }
};

// Adds what a process said: its failure, findings, sections and parameters read.
void absorb_notes(Case& result, Outcome& outcome);

// Adds that, and what the process measured.
void absorb(Case& result, Outcome outcome);

// Works out the figures over the processes absorbed. A case that isn't ok gets none.
void summarize(Case& result);

std::vector<double> process_medians(const std::vector<Process>& processes);

}  // namespace harness::results
