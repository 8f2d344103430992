// The groups of options that several commands have. Their functions throw std::invalid_argument
// for a value that is no good.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/parser.hpp"
#include "execute/dispatch.hpp"
#include "gate/policy.hpp"
#include "suite/overrides.hpp"

namespace harness::cli {

void add_python_option(Command& command, std::optional<std::string>& python);

struct PluginOptions {
  std::vector<std::string> path;
  bool verbose = false;

  void add_to(Command& command);
};

struct SuiteOptions {
  std::string name;
  std::optional<std::string> filter;
  suite::Overrides overrides;
  PluginOptions plugins;

  void add_to(Command& command,
              const char* help =
                  "A suite file, a bundled suite's name, a plugin or a Google Benchmark program");
};

struct ReportOptions {
  std::vector<suite::ReportRequest> requests;
  std::string out = "harness-results";
  std::optional<std::string> title;
  bool details = false;

  void add_to(Command& command);
  void apply_to(suite::Overrides& overrides) const;
};

struct GateOptions {
  std::string threshold = "3%";
  std::vector<std::string> metrics;
  bool strict = false;
  bool allow_missing = false;
  bool require_compared = false;

  void add_to(Command& command);
  void add_metrics_to(Command& command);  // only --threshold and --metric
  [[nodiscard]] gate::Policy policy() const;
};

struct ShardOptions {
  std::optional<std::string> shard;  // I/N
  std::vector<std::string> together;

  void add_to(Command& command);
  [[nodiscard]] std::optional<execute::Split> split() const;
};

// How and where an experiment is measured.
struct MeasuringOptions {
  std::string wrap;
  std::optional<std::string> seed;
  bool one_at_a_time = false;
  bool own_gpu = false;
  bool resume = false;
  ShardOptions shards;
  bool slurm = false;
  std::optional<std::string> max_jobs;
  std::vector<std::string> sbatch;
  std::optional<std::string> job;  // I/N, in a job that --slurm submitted
  const std::vector<std::string>* arguments = nullptr;

  void add_to(Command& command);

  // All but its reporters.
  [[nodiscard]] execute::Dispatch dispatch(const char* command, const std::string& out) const;
};

}  // namespace harness::cli
