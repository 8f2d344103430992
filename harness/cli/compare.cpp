#include "gate/compare.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/policy.hpp"
#include "cli/stored.hpp"
#include "cli/workspace.hpp"
#include "results/google_benchmark_json.hpp"

namespace harness::cli {
namespace {

results::Results read_run(const StoredFile& file, std::vector<results::Finding>& findings) {
  auto theirs = file.read(results::read_google_benchmark_json);
  if (!theirs) return file.read(results::read_results);
  findings.push_back(
      {"repetitions", results::Severity::warning,
       fmt::format(
           "{} is Google Benchmark's, whose repetitions share one process, so its intervals are "
           "too narrow; the gbench plugin runs the same program in many",
           file.name)});
  return std::move(*theirs);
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

  runner::Reporting reporting(plan_outputs(options, {"console"}, workspace.catalog, "comparison",
                                           {base.path, changed.path}),
                              std::filesystem::current_path(), workspace.workers);
  const bool reported =
      reporting.deliver([&](const results::TextSink& sink) { write_comparison(comparison, sink); });
  return reported ? gate::exit_status(comparison) : gate::ExitStatus::case_failed;
}

}  // namespace harness::cli
