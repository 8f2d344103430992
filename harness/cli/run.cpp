#include "experiment/run.hpp"

#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "suite/baselines.hpp"

namespace harness::cli {
namespace {

struct RunOptions {
  SuiteOptions suite;
  ReportOptions reports;
  MeasuringOptions measuring;
  bool strict = false;
  bool debug = false;

  void add_to(Command& command) {
    suite.add_to(command);
    reports.add_to(command);
    command.flag("--strict", strict, "Fail on skipped cases too");
    measuring.add_to(command);
    command
        .flag("--debug", debug,
              "Run the checkers, in one serial worker for each case, on the terminal")
        .excludes("--slurm");
  }
};

gate::ExitStatus run(const RunOptions& options) {
  execute::Dispatch how = options.measuring.dispatch("run", options.reports.out);
  how.session.launch.debug = options.debug;
  SuiteOptions wanted = options.suite;
  suite::Overrides& overrides = wanted.overrides;
  options.reports.apply_to(overrides);
  if (options.debug) {
    overrides.checks.insert(overrides.checks.end(),
                            {"debug-nans", "compile-log", "rank-promotion"});
    overrides.measure.emplace_back("processes=1");
    overrides.details = true;
  }
  Workspace workspace(wanted.plugins);
  suite::Suite suite = workspace.load_suite(wanted);
  if (options.debug) suite::drop_baselines(suite.cases);  // each process has the terminal to itself
  experiment::Run experiment(std::move(suite), options.strict, workspace.workers);
  return workspace.dispatch(experiment, std::move(how), experiment.suite().reporters);
}

}  // namespace

void add_run(Program& program) {
  program.add(
      "run", run, "Run a suite and report on it",
      {{"harness run suite.yaml", "Print a table, and write the reports to harness-results/"},
       {"harness run onnx --var model=model.onnx", "Run a bundled suite on your model"},
       {"harness run build/mine.so", "Run all the benchmarks of a plugin"},
       {"harness run suite.yaml --filter sum --set size=4096 --quick", "Try some cases, briefly"},
       {"harness run suite.yaml --strict --report junit", "In CI, where nothing may be skipped"},
       {"harness run suite.yaml --shard 2/4", "Run the second of four parts"},
       {"harness run suite.yaml --slurm --sbatch '--partition=gpu --gpus=1'",
        "Spread it over a cluster"}});
}

}  // namespace harness::cli
