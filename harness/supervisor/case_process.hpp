// One process of one case.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "suite/suite.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::supervisor {

// For any worker that runs the case's benchmark, in the suite's `folder`.
WorkerOptions options_for(const suite::Case& spec, const std::filesystem::path& folder);

// What the processes of all a command's cases are started with.
struct LaunchSettings {
  std::string wrap;
  std::vector<suite::Invocation> tracers;
  bool debug = false;  // a measuring process is serial, on the terminal, and checked first
  std::optional<std::string> gpu;  // the UUID of the only one that they may see
};

// What one case's processes are started with.
struct CaseLaunch {
  const Workers& workers;
  const suite::Case& spec;
  const std::filesystem::path& folder;
  const LaunchSettings& settings;
  protocol::Progress progress;
  protocol::Plan plan;
  std::vector<std::string> profiler;  // a command that runs the worker, if it is to be sampled

  // A measuring process, which waits for requests once it is set up.
  [[nodiscard]] WorkerProcess start() const;

  // Has it collect its ranges and end.
  [[nodiscard]] results::Outcome finish(WorkerProcess& worker) const;

  // A whole process, on its own.
  [[nodiscard]] results::Outcome measure() const;
  [[nodiscard]] results::Outcome check() const;
};

// Makes the case's PYTHONPATH, or else the inherited one, absolute from `folder`. Python would do
// so as it starts, before the worker enters the suite's folder.
void anchor_python_path(std::map<std::string, std::string>& env,
                        const std::filesystem::path& folder);

}  // namespace harness::supervisor
