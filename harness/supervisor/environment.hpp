// The machine that a run is on, and whatever else is going on there.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/control_group.hpp"
#include "platform/gpus.hpp"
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
  explicit LoadMonitor(int cpus);  // the usable ones

  // `gpus_used` are the ids that the cases' processes gave. Without them, every GPU counts.
  std::vector<results::Finding> findings(
      const std::optional<std::set<std::string>>& gpus_used = {});

 private:
  int cpus_;
  platform::GpuActivity gpu_activity_;
  std::optional<Seconds> others_at_start_;
  base::Throttling throttling_at_start_;
  std::chrono::steady_clock::time_point started_;
};

// A warning if others used much of the CPUs: `others` of their time in `elapsed`. Under a quota
// there are `spare` CPUs, which others can have at no cost to the run.
std::optional<results::Finding> busy_warning(Seconds others, Seconds elapsed, int cpus,
                                             int spare = 0);

std::optional<results::Finding> throttling_warning(Seconds throttled, Seconds elapsed,
                                                   std::optional<double> quota);

}  // namespace harness::supervisor
