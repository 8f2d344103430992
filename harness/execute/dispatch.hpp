// Has an experiment measured here, in part or on Slurm, and reports on it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "execute/split.hpp"
#include "gate/exit_status.hpp"

namespace harness::execute {

// The command that the user typed submits the jobs and reports. Each job is that command again,
// with --as-job.
enum class Place : std::uint8_t { here, slurm, job };

struct Dispatch {
  Place place = Place::here;
  std::optional<Split> split;  // on Slurm, its count is the most that is wanted
  experiment::Session session;
  std::string out;  // the folder for the journal, and for reports with no path
  bool keeps_journal = true;
  bool takes_own_gpu = false;
  std::vector<suite::Reporter> reporters;
  suite::Invocation json_reporter;  // for a job's one report
  // For Slurm.
  std::string command;
  std::vector<std::string> arguments;
  std::vector<std::string> sbatch;
};

// An Experiment is experiment::Run or experiment::Ab. After an interrupt it still reports what it
// has, and a second one throws Interrupted.
template <class Experiment>
gate::ExitStatus dispatch(Experiment& experiment, Dispatch how, const supervisor::Workers& workers);

}  // namespace harness::execute
