#include "gate/compare.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/stored.hpp"
#include "cli/workspace.hpp"
#include "results/google_benchmark_json.hpp"
#include "results/pytest_benchmark_json.hpp"

namespace harness::cli {
namespace {

results::Results read_run(const StoredFile& file, std::vector<results::Finding>& findings) {
  const auto warn = [&](const char* whose, const char* way_out) {
    findings.push_back(
        {"repetitions", results::Severity::warning,
         fmt::format("{} is {} share one process, so its intervals are too narrow; {} in many",
                     file.name, whose, way_out)});
  };
  if (auto theirs = file.read(results::read_pytest_benchmark_json)) {
    warn("pytest-benchmark's, whose rounds", "python/pytest runs the same tests");
    return std::move(*theirs);
  }
  if (auto theirs = file.read(results::read_google_benchmark_json)) {
    warn("Google Benchmark's, whose repetitions", "the gbench plugin runs the same program");
    return std::move(*theirs);
  }
  return file.read(results::read_results);
}

struct CompareOptions {
  std::string base, changed;
  GateOptions gate;
  bool allow_unlike_machines = false;
  ReportOptions reports;
  PluginOptions plugins;

  void add_to(Command& command) {
    command
        .option("BASE", "FILE", base,
                "The earlier run's JSON file, ours, Google Benchmark's or pytest-benchmark's")
        .required();
    command.option("NEW", "FILE", changed, "The later run's").required();
    gate.add_to(command);
    command.flag("--allow-unlike-machines", allow_unlike_machines,
                 "Compare runs from different CPUs or GPUs");
    reports.add_to(command);
    plugins.add_to(command);
  }
};

gate::ExitStatus compare(const CompareOptions& options) {
  Workspace workspace(options.plugins);
  gate::Policy policy = options.gate.policy();
  policy.allow_unlike_machines = options.allow_unlike_machines;
  const StoredFile base(options.base);
  const StoredFile changed(options.changed);
  std::vector<results::Finding> findings;
  const results::Results before = read_run(base, findings);
  const results::Results after = read_run(changed, findings);

  results::Comparison comparison = gate::compare(before, after, policy);
  comparison.before.source = base.name;
  comparison.after.source = changed.name;
  comparison.title = options.reports.title.value_or(comparison.title);
  std::ranges::move(findings, std::back_inserter(comparison.findings));

  report::Reporting reporting = workspace.start_reporting(options.reports, {"console"},
                                                          "comparison", {base.path, changed.path});
  const bool reported =
      reporting.deliver([&](const results::TextSink& sink) { write_comparison(comparison, sink); });
  return reported ? gate::exit_status(comparison) : gate::ExitStatus::case_failed;
}

}  // namespace

void add_compare(Program& program) {
  program.add("compare", compare, "Say which cases of two stored runs got slower",
              {{"harness compare base.json new.json --markdown comment.md",
                "Gate on a baseline, and write a comment for the pull request"},
               {"harness compare base.json new.json --metric peak_memory",
                "Gate on memory as well as time"}});
}

}  // namespace harness::cli
