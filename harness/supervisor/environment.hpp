// The machine that a run is on, and whatever else is going on there.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "suite/suite.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::supervisor {

// Throws std::runtime_error if no worker can be started.
results::Machine describe_machine(const Workers& workers);

// Results with no cases yet: the date, the commit and the plugins.
results::Results describe_run(const suite::Suite& suite, results::Machine machine,
                              const Workers& workers);

// Watches for competition from its making until findings() is called. No measuring worker may be
// alive at either moment, so whatever uses a GPU then is someone else's.
class LoadMonitor {
 public:
  LoadMonitor(const Workers& workers, int cpus);

  std::vector<results::Finding> findings();

 private:
  const Workers& workers_;
  int cpus_;
  std::set<std::string> gpu_activity_;
  std::optional<Seconds> others_at_start_;
  std::chrono::steady_clock::time_point started_;
};

// A warning if others used much of the CPUs: `others` of their time in `elapsed`.
std::optional<results::Finding> busy_warning(Seconds others, Seconds elapsed, int cpus);

}  // namespace harness::supervisor
