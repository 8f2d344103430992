#include "experiment/run.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/sharding.hpp"
#include "cli/slurm.hpp"
#include "cli/workspace.hpp"
#include "experiment/arm.hpp"
#include "report/conclusion.hpp"
#include "supervisor/environment.hpp"

namespace harness::cli {
namespace {

using gate::ExitStatus;

void place_spools(suite::Suite& suite, const Options& options, const std::string& stem) {
  for (std::size_t i = 0; i < suite.reporters.size(); ++i) {
    suite::Invocation& reporter = suite.reporters[i].invocation;
    if (reporter.component->traces)
      reporter.call.spool = default_file(options.out, stem, fmt::format("spool-{}", i));
  }
}

experiment::RunSettings settings_of(const Options& options) {
  return {.resume = options.resume,
          .wrap = options.wrap,
          .debug = options.debug,
          .strict = options.gate.strict};
}

ExitStatus run_here(suite::Suite& suite, const std::optional<results::Shard>& shard,
                    const Options& options, const Workspace& workspace) {
  if (shard) {
    execute::narrow(suite, *shard);
    mark_report_paths(suite.reporters, options, *shard);
  }
  const std::string stem = stem_of(suite.name, shard);
  place_spools(suite, options, stem);
  experiment::RunSettings settings = settings_of(options);
  settings.outputs =
      plan_outputs(suite.reporters, options.out, stem, {workspace.find_suite(options.subject)});
  settings.journal = default_file(options.out, stem, "journal");
  settings.shard = shard;
  return experiment::run_suite(suite, workspace.workers, settings);
}

// It always resumes, since Slurm may start a job again. A fresh run has set the journals aside.
ExitStatus run_as_job(suite::Suite& suite, const results::Shard& shard, const Options& options,
                      Workspace& workspace) {
  execute::narrow(suite, shard);
  place_spools(suite, options, suite.name);
  const std::filesystem::path folder = job_folder(options, suite.name);
  experiment::RunSettings settings = settings_of(options);
  settings.outputs = job_outputs(folder, shard, workspace);
  settings.journal = execute::shard_file(folder, shard.index, shard.count, "journal");
  settings.shard = shard;
  settings.resume = settings.is_job = true;
  return job_status(experiment::run_suite(suite, workspace.workers, settings), settings.outputs);
}

ExitStatus run_on_slurm(suite::Suite& suite, const results::Shard& shard, const Options& options,
                        const Workspace& workspace) {
  const supervisor::Workers& workers = workspace.workers;
  const std::filesystem::path file = workspace.find_suite(options.subject);
  place_spools(suite, options, suite.name);
  execute::JobSettings settings = job_settings("run", options, shard, {{suite, file}}, workers);
  settings.on_fresh_start = [&] { experiment::remove_spools(suite); };
  report::Reporting reporting(plan_outputs(suite.reporters, options.out, suite.name, {file}),
                              suite.folder, workers);
  results::Results blank = supervisor::describe_run(suite, {}, workers);
  blank.shard = shard;
  for (const suite::Case& spec : suite.cases) {
    suite::Case untried = spec;
    untried.skip_reason.reset();  // only a node can say what loads there
    blank.cases.push_back(experiment::Arm(untried, {}).finish());
  }

  const execute::JobFolder folder(job_folder(options, suite.name));
  auto [results, lost_jobs] = execute::run_as_jobs(blank, folder, settings, workers);
  if (options.gate.strict && results.complete) gate::fail_skipped_cases(results);
  const report::Conclusion conclusion = report::conclude(suite, workers, reporting, results);
  advise_resume(results.complete, lost_jobs, conclusion.reported);
  if (results.complete && !lost_jobs && conclusion.reported) experiment::remove_spools(suite);
  return conclusion.status;
}

}  // namespace

ExitStatus run(const Options& options) {
  const auto split = split_of(options);
  Workspace workspace(options);
  suite::Suite suite = workspace.load_suite(options);
  if (!split) return run_here(suite, std::nullopt, options, workspace);
  const results::Shard shard = execute::shard_of(suite, options.gate.strict, *split);
  if (options.cluster.job) return run_as_job(suite, shard, options, workspace);
  if (options.cluster.slurm) return run_on_slurm(suite, trimmed(shard), options, workspace);
  return run_here(suite, shard, options, workspace);
}

}  // namespace harness::cli
