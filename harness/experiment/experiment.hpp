// What `run` and `ab` have in common. Each is a class with a `Document` type and these members:
//
//   Outline outline() const;
//   void narrow_to(const results::Shard&);  only that shard's cases are measured
//   Document blank() const;                 the whole, before anything has run
//   Document measure(const Session&);       incomplete after an interrupt
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/groups.hpp"
#include "experiment/engine.hpp"
#include "results/results.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {

// All that it takes to split an experiment.
struct Outline {
  std::string name;                                   // of its files
  std::map<std::string, const suite::Suite*> suites;  // by whose they are, as in "the base's "
  std::vector<std::string> ids;
  std::vector<base::Group> together;  // positions of cases that must share a shard
  std::vector<results::PendingAnalyzer> analyzers;
  std::map<std::string, value::Value> options;  // that all the shards must share
};

// How one start of the command measures.
struct Session {
  supervisor::LaunchSettings launch;
  EngineSettings engine;
  bool one_at_a_time = false;
  bool resume = false;
  bool is_job = false;  // of a scheduler's
};

// What results state once for all their processes, and so must hold for all of them.
std::string conditions_of(const results::Machine& machine, const std::optional<results::Git>& git);

struct Measured {
  bool complete = true;
  std::uint32_t seed = 0;
  std::vector<results::Finding> findings;
};

// Runs the groups in real workers, from the journal if the session resumes, until they are finished
// or an interrupt comes.
Measured measure_groups(std::vector<Group*> groups, const Session& session,
                        const supervisor::Workers& workers, int cpus);

}  // namespace harness::experiment
