#include "experiment/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "experiment/debugging.hpp"
#include "experiment/engine.hpp"
#include "report/conclusion.hpp"
#include "supervisor/environment.hpp"

namespace harness::experiment {
namespace {

using gate::ExitStatus;

// What the results state once for all their processes, and so must hold for all of them.
std::string conditions_of(const results::Results& results) {
  const results::Machine& machine = results.machine;
  return value::to_json(value::List{machine.cpu, machine.cpus, value::encode(machine.gpus),
                                    value::encode(machine.env),
                                    results.git ? results.git->commit : ""});
}

}  // namespace

void remove_spools(const suite::Suite& suite) {
  for (const suite::Reporter& reporter : suite.reporters) {
    std::error_code left_behind;
    if (const auto& spool = reporter.invocation.call.spool)
      std::filesystem::remove_all(*spool, left_behind);
  }
}

ExitStatus run_suite(const suite::Suite& suite, const supervisor::Workers& workers,
                     const RunSettings& settings) {
  const auto started = std::chrono::steady_clock::now();
  Journal journal(settings.journal);
  results::Results results =
      supervisor::describe_run(suite, supervisor::describe_machine(workers), workers);
  results.shard = settings.shard;

  report::Reporting reporting(settings.outputs, suite.folder, workers);
  Rounds rounds(suite, workers, journal,
                {.wrap = settings.wrap,
                 .debug = settings.debug,
                 .conditions = conditions_of(results),
                 .on_update = [&](const results::Update& update) { reporting.send(update); },
                 .grace = Seconds(settings.is_job ? 0.5 : 0)});
  if (!settings.resume) {
    journal.start_afresh();
    remove_spools(suite);
  } else if (const std::size_t taken = rounds.resume(); taken > 0) {
    results.findings.push_back(
        {"resumed", results::Severity::info,
         fmt::format("{} processes are from an earlier start; the date, the duration and any "
                     "warning of a busy machine cover only the rest",
                     taken)});
  }

  if (settings.debug) {
    results.findings.push_back(debug_warning());
  } else {
    reporting.go_live();  // a debugger needs the terminal to itself
  }
  supervisor::LoadMonitor watch(workers, results.machine.cpus);
  try {
    rounds.run();
  } catch (const supervisor::Interrupted&) {
    results.complete = false;
  }
  results.cases = rounds.take_results();
  gather_libraries(results);
  if (settings.strict && results.complete) gate::fail_skipped_cases(results);
  std::ranges::move(watch.findings(), std::back_inserter(results.findings));
  results.duration = std::chrono::steady_clock::now() - started;

  const auto [status, reported] = report::conclude(suite, workers, reporting, results);
  if (!results.complete) {
    base::log(base::Level::info, settings.is_job
                                     ? "the job was told to stop"
                                     : "interrupted; add --resume to the same command to continue");
  } else if (reported) {
    journal.mark_complete();
    if (!settings.is_job) remove_spools(suite);
  } else if (journal.is_whole()) {
    base::log(base::Level::info,
              "the measurements are in the journal; --resume writes the reports from it");
  } else {
    base::log(base::Level::info,
              "the journal isn't whole either; --resume measures what it lacks again");
  }
  return status;
}

}  // namespace harness::experiment
