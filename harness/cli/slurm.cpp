#include "cli/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/log.hpp"
#include "cli/outputs.hpp"
#include "execute/sbatch_options.hpp"
#include "experiment/fingerprint.hpp"
#include "suite/load.hpp"
#include "supervisor/environment.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

// All that a journal would notice, but for the machine, which isn't this one.
std::string identity_of(const suite::Suite& suite, const supervisor::Workers& workers) {
  const auto git = supervisor::describe_run(suite, {}, workers).git;
  std::string identity = git ? git->commit : "";
  for (const suite::Case& spec : suite.cases) {
    identity += experiment::identify(spec.benchmark) + value::encode_json(spec.env) +
                experiment::identify_python(spec);
    for (const suite::Invocation& check : spec.checks) identity += experiment::identify(check);
  }
  for (const suite::Reporter& reporter : suite.reporters) {
    if (reporter.invocation.call.spool) identity += experiment::identify(reporter.invocation);
  }
  return identity;
}

}  // namespace

fs::path job_folder(const Options& options, const std::string& name) {
  return default_file(options.out, name, "slurm");
}

std::vector<report::Output> job_outputs(const fs::path& folder, const results::Shard& shard,
                                        Workspace& workspace) {
  const fs::path file = execute::shard_file(folder, shard.index, shard.count, "json");
  return plan_outputs(suite::load_reporters({.reports = {{"json", file}}}, workspace.catalog),
                      folder, "job", {});
}

gate::ExitStatus job_status(gate::ExitStatus status, const std::vector<report::Output>& outputs) {
  const bool has_results = fs::exists(outputs.front().file.value_or(""));
  return has_results && status != gate::ExitStatus::interrupted ? gate::ExitStatus::fine : status;
}

results::Shard trimmed(results::Shard shard) {
  shard.count = std::ranges::max(shard.plan, {}, &results::Placement::shard).shard;
  return shard;
}

execute::JobSettings job_settings(const std::string& command, const Options& options,
                                  const results::Shard& shard, const std::vector<JobInput>& inputs,
                                  const supervisor::Workers& workers) {
  std::string identity = value::encode_json(shard) + options.wrap;
  for (const auto& [suite, file] : inputs) {
    if (!fs::is_regular_file(file) || file == "/dev/stdin") {
      throw std::invalid_argument(fmt::format(
          "the jobs couldn't read '{}'; --slurm needs the suite in a file", file.string()));
    }
    identity += identity_of(suite, workers);
  }
  return {.name = "harness-" + command,
          .command = command,
          .arguments = options.arguments,
          .sbatch = execute::read_sbatch_options(options.cluster.sbatch),
          .identity = base::sha256(identity).substr(0, 16),
          .resume = options.resume};
}

void advise_resume(bool complete, bool lost_jobs, bool reported) {
  const auto advise = [](const char* text) { base::log(base::Level::info, text); };
  if (!complete) {
    advise("interrupted; add --resume to the same command to continue");
  } else if (lost_jobs) {
    advise("some jobs didn't finish; add --resume to the same command to submit them again");
  } else if (!reported) {
    advise("the shards' results are kept; --resume writes the reports from them");
  }
}

}  // namespace harness::cli
