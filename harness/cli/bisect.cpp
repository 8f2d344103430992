#include "history/bisect.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/revision_options.hpp"
#include "experiment/fingerprint.hpp"
#include "platform/signals.hpp"
#include "report/outputs.hpp"
#include "supervisor/environment.hpp"

namespace harness::cli {
namespace {

struct BisectOptions {
  SuiteOptions suite;
  std::string good, bad = "HEAD";
  bool faster = false;
  GateOptions gate;
  RevisionOptions revisions;
  std::string wrap;
  bool one_at_a_time = false, no_profile = false, resume = false;
  ReportOptions reports;

  void add_to(Command& command) {
    suite.add_to(command, "A suite file in your repository");
    command.option("--good", "REF", good, "A commit from before the change").required();
    command.option("--bad", "REF", bad, "A commit from after it (HEAD)");
    command.flag("--faster", faster, "Look for what made it better, not worse");
    gate.add_metrics_to(command);
    revisions.add_to(command);
    command.option("--wrap", "CMD", wrap, "Start each case's workers behind this command");
    command.flag("--one-at-a-time", one_at_a_time,
                 "Keep just one process alive, for models that fill the GPU");
    command.flag("--no-profile", no_profile, "Don't look for the function or line to blame");
    command.flag("--resume", resume, "Continue from the journal in the output folder");
    reports.add_to(command);
  }

  // Of all that could change a comparison of two given commits.
  [[nodiscard]] std::string digest(const revisions::Builder& builder,
                                   const Workspace& workspace) const {
    using value::encode;
    const suite::Overrides& given = suite.overrides;
    const revisions::Project& project = builder.project();
    return experiment::digest(value::List{
        base::read_file(project.repository.root() / project.suite), project.suite.string(),
        encode(suite.filter), encode(given.vars), encode(given.sets), encode(given.measure),
        given.quick, encode(given.python), encode(suite.plugins.path), gate.threshold,
        encode(gate.metrics), revisions.one_layout, wrap, one_at_a_time,
        experiment::conditions_of(supervisor::describe_machine(workspace.workers), {})});
  }
};

// Budgets and checkers say nothing of a change.
void narrow_to(const history::Trial& trial, suite::Suite& suite) {
  if (!trial.id.empty())
    std::erase_if(suite.cases, [&](const suite::Case& spec) { return spec.id != trial.id; });
  for (suite::Case& spec : suite.cases) {
    spec.budgets.clear();
    spec.checks.clear();
    if (trial.threshold) spec.threshold = trial.threshold;
  }
}

results::Comparison compare_commits(const history::Trial& trial, const BisectOptions& options,
                                    const revisions::Builder& builder, Workspace& workspace) {
  gate::Both<std::unique_ptr<revisions::Build>> builds;
  gate::Both<supervisor::PluginCatalog> catalogs{workspace.make_catalog(options.suite.plugins),
                                                 workspace.make_catalog(options.suite.plugins)};
  gate::Both<experiment::AbSide> sides;
  for (const std::size_t side : {0U, 1U}) {
    const std::string& commit = side == 0 ? trial.base : trial.changed;
    builds.at(side) = builder.build(source_at(builder.project(), commit, commit));
    sides.at(side) =
        options.revisions.side_of(*builds.at(side), options.suite, workspace, catalogs.at(side));
    narrow_to(trial, sides.at(side).suite);
  }
  if (trial.id.empty()) base::log(base::Level::info, "comparing the two ends");
  experiment::Ab experiment(std::move(sides),
                            {.installation = workspace.installation,
                             .policy = options.gate.policy(),
                             .finds_culprits = trial.finds_culprits && !options.no_profile,
                             .enough_pairs = trial.pairs},
                            workspace.workers);
  results::Comparison comparison =
      experiment.measure({.launch = {.wrap = options.wrap},
                          .engine = {.time_limit = std::chrono::minutes(10)},
                          .one_at_a_time = options.one_at_a_time});
  if (!comparison.complete) throw supervisor::Interrupted();
  return comparison;
}

history::BisectSettings ends_of(const BisectOptions& options,
                                const revisions::Repository& repository) {
  history::BisectSettings settings{
      repository.resolve(options.good, "--good"), repository.resolve(options.bad, "--bad"),
      options.faster ? results::Verdict::faster : results::Verdict::slower};
  if (repository.merge_base(settings.good, settings.bad) != settings.bad) return settings;
  throw std::invalid_argument(
      settings.good == settings.bad
          ? fmt::format("--good '{}' and --bad '{}' are the same commit", options.good, options.bad)
          : fmt::format("--good '{}' is newer than --bad '{}'; give the older one as --good, and "
                        "--faster if the change was for the better",
                        options.good, options.bad));
}

gate::ExitStatus bisect_commits(const BisectOptions& options) {
  static_cast<void>(options.gate.policy());  // a mistake there shouldn't cost two builds
  Workspace workspace(options.suite.plugins);
  const auto builder = options.revisions.builder(options.suite, options.reports, workspace);
  const revisions::Repository& repository = builder->project().repository;
  history::BisectSettings settings = ends_of(options, repository);
  settings.compare = [&](const history::Trial& trial) {
    return compare_commits(trial, options, *builder, workspace);
  };
  report::Reporting reporting = workspace.start_reporting(options.reports, usual_reporters(),
                                                          "bisection", {options.suite.name});
  history::TrialLog log(report::default_file(options.reports.out, "bisection", "journal"),
                        options.digest(*builder, workspace), options.resume);

  results::Bisection found;
  explaining_failures(*builder, [&] { found = history::bisect(repository, settings, log); });
  found.title = options.reports.title.value_or(found.title);
  const platform::HoldInterrupts first(1);
  const bool reported =
      reporting.deliver([&](const results::TextSink& sink) { write_bisection(found, sink); });
  if (found.complete) return reported ? gate::ExitStatus::fine : gate::ExitStatus::case_failed;
  base::log(base::Level::info, "interrupted; add --resume to the same command to continue");
  return gate::ExitStatus::interrupted;
}

}  // namespace

void add_bisect(Program& program) {
  program.add("bisect", bisect_commits, "Find the commit that made a case slower",
              {{"harness bisect bench/suite.yaml --good v1.2", "Search from that tag to HEAD"},
               {"harness bisect bench/suite.yaml --good HEAD~40 --filter sort --metric peak_memory",
                "Search for one case, and for its memory too"}});
}

}  // namespace harness::cli
