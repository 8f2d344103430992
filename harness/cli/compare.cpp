#include "gate/compare.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/policy.hpp"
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

}  // namespace

gate::ExitStatus compare(const Options& options) {
  Workspace workspace(options);
  const gate::Policy policy = policy_of(options.gate);
  const StoredFile base(options.subject);
  const StoredFile changed(options.gate.changed);
  std::vector<results::Finding> findings;
  const results::Results before = read_run(base, findings);
  const results::Results after = read_run(changed, findings);

  results::Comparison comparison = gate::compare(before, after, policy);
  comparison.before.source = base.name;
  comparison.after.source = changed.name;
  comparison.title = options.overrides.title.value_or(comparison.title);
  std::ranges::move(findings, std::back_inserter(comparison.findings));

  report::Reporting reporting(plan_outputs(options, {"console"}, workspace.catalog, "comparison",
                                           {base.path, changed.path}),
                              std::filesystem::current_path(), workspace.workers);
  const bool reported =
      reporting.deliver([&](const results::TextSink& sink) { write_comparison(comparison, sink); });
  return reported ? gate::exit_status(comparison) : gate::ExitStatus::case_failed;
}

}  // namespace harness::cli
