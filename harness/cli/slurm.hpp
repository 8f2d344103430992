// The wiring of --slurm that `run` and `ab` share. The command that the user typed submits the jobs
// and reports, and each job is that command again, with --as-job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/workspace.hpp"
#include "execute/jobs.hpp"
#include "report/reporting.hpp"

namespace harness::cli {

std::filesystem::path job_folder(const Options& options, const std::string& name);

// A job has one report: its JSON, in the job folder.
std::vector<report::Output> job_outputs(const std::filesystem::path& folder,
                                        const results::Shard& shard, Workspace& workspace);

// A job that left its results has done its work, whatever they say.
gate::ExitStatus job_status(gate::ExitStatus status, const std::vector<report::Output>& outputs);

// With no shard that would be empty.
results::Shard trimmed(results::Shard shard);

// A suite, and the file that the jobs will read it from.
struct JobInput {
  const suite::Suite& suite;
  std::filesystem::path file;
};

execute::JobSettings job_settings(const std::string& command, const Options& options,
                                  const results::Shard& shard, const std::vector<JobInput>& inputs,
                                  const supervisor::Workers& workers);

// Says what --resume would do, if anything.
void advise_resume(bool complete, bool lost_jobs, bool reported);

}  // namespace harness::cli
