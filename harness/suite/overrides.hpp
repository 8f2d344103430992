// What the command line lays over a suite.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

struct ReportRequest {
  std::string name;
  std::optional<std::string> path;
};

struct Overrides {
  // Keys in place of the file's own. Each of its `benchmarks` is laid over the file's first entry.
  value::Map filling;
  Names vars;     // NAME=VALUE, where VALUE is YAML
  Names sets;     // PARAM=VALUE
  Names measure;  // KEY=VALUE
  Names env;      // NAME=VALUE, where VALUE is text
  Names checks;
  Names unnamed_axes;  // matrix axes to leave out of the ids
  bool quick = false;
  // A plugin, benchmark or file that is missing fails its cases, and is no mistake in the suite.
  bool may_be_broken = false;
  std::optional<std::string> python;
  std::optional<std::string> title;
  Names default_reporters;  // for a suite that names none
  std::vector<ReportRequest> reports;
  bool details = false;  // turns on the parameter of that name, in each reporter that has it
};

// A map of the NAME=VALUE pairs given to `option`. Of two with one name, the later counts.
Node read_assignments(const std::string& option, const Names& assignments, Diagnostics& diagnostics,
                      bool are_yaml = true);

// A list of the names given to `option`.
Node read_names(const std::string& option, const Names& names);

}  // namespace harness::suite
