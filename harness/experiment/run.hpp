// A whole run: measure, analyze, gate, report.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gate/exit_status.hpp"
#include "report/reporting.hpp"

namespace harness::experiment {

struct RunSettings {
  std::vector<report::Output> outputs;
  std::filesystem::path journal;
  bool resume = false;
  std::string wrap;
  bool debug = false;
  bool strict = false;
  std::optional<results::Shard> shard;
  bool is_job = false;  // of a scheduler's; whoever submitted it reads and removes the spools
};

// After an interrupt it still reports what it has. A second one throws Interrupted.
gate::ExitStatus run_suite(const suite::Suite& suite, const supervisor::Workers& workers,
                           const RunSettings& settings);

void remove_spools(const suite::Suite& suite);

}  // namespace harness::experiment
