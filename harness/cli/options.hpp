// The command line, parsed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gate/exit_status.hpp"
#include "suite/overrides.hpp"

namespace harness::cli {

struct GateOptions {
  std::string changed;  // the new side; the base is the subject
  std::string threshold = "3%";
  std::vector<std::string> metrics;
  bool strict = false;
  bool allow_missing = false;
  bool allow_unlike_machines = false;
};

// What one side of `ab` has on top of the options for both.
struct SideOptions {
  std::vector<std::string> plugin_path, vars, sets, env;
  std::optional<std::string> python;
};

struct AbOptions {
  std::array<SideOptions, 2> sides;  // the base, then the new
  bool one_at_a_time = false;
  bool allow_shared_files = false;
};

struct ClusterOptions {
  std::optional<std::string> shard;  // I/N
  std::vector<std::string> together;
  bool slurm = false;
  std::optional<std::string> shards;
  std::vector<std::string> sbatch;
  std::optional<std::string> job;  // I/N, in a job that --slurm submitted
  std::vector<std::string> parts;  // the files to merge
};

struct SetupOptions {
  std::optional<std::string> python;
  bool reset = false;
};

// Each command uses some of these.
struct Options {
  std::vector<std::string> arguments;  // all that follows the command, as it was typed
  std::string subject;                 // the suite, results file or name that follows the command
  suite::Overrides overrides;
  GateOptions gate;
  AbOptions ab;
  ClusterOptions cluster;
  SetupOptions setup;
  std::optional<std::string> filter;
  std::vector<std::string> plugin_path;
  std::string out = "harness-results";
  std::string wrap;
  bool resume = false;
  bool debug = false;
  bool verbose = false;
};

struct Request {
  gate::ExitStatus (*command)(const Options&);
  Options options;
};

// An exit status if there is nothing more to do: after --help, or a mistake, which it has printed.
std::variant<Request, gate::ExitStatus> parse_arguments(int count, const char* const* arguments);

}  // namespace harness::cli
