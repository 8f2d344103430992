// A whole comparison of two live sides: rehearse, measure in pairs, gate, report.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "experiment/replicate.hpp"
#include "gate/exit_status.hpp"
#include "gate/rows.hpp"
#include "host/installation.hpp"
#include "report/reporting.hpp"

namespace harness::experiment {

struct AbSide {
  suite::Suite suite;
  std::filesystem::path file;
  std::string source;  // for the reports
};

struct AbSettings {
  host::Installation installation;
  gate::Policy policy;
  std::vector<report::Output> outputs;
  std::string wrap;
  bool one_at_a_time = false;
  bool allow_shared_files = false;
  std::optional<results::Shard> shard;  // only its cases are measured
};

// Call it first. A case that couldn't be expanded comes to stand for each of those that it makes on
// the other side.
void align_cases(gate::Both<AbSide>& sides);

results::Compared unfinished_row(const std::string& id);

// The comparison before anything has run. Throws std::invalid_argument if no case is on both sides.
results::Comparison blank_comparison(const gate::Both<AbSide>& sides,
                                     const supervisor::Workers& workers);

// Throws std::invalid_argument, before anything is timed, for sides that can't be compared. After
// an interrupt it still reports the cases that it finished.
gate::ExitStatus run_ab(gate::Both<AbSide> sides, const supervisor::Workers& workers,
                        const AbSettings& settings);

}  // namespace harness::experiment
