#include "experiment/ab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/policy.hpp"
#include "cli/sharding.hpp"
#include "cli/slurm.hpp"
#include "cli/workspace.hpp"
#include "platform/claim.hpp"
#include "report/conclusion.hpp"

namespace harness::cli {
namespace {

using suite::Names;

std::string name_in(const std::string& assignment) {
  return assignment.substr(0, assignment.find('='));
}

// A matrix axis that the two sides set is what is being compared, so it can't be in the ids.
Names set_on_both(const AbOptions& ab) {
  Names names;
  for (const std::string& assignment : ab.sides[0].sets) {
    const std::string name = name_in(assignment);
    if (std::ranges::count(ab.sides[1].sets, name, name_in) > 0) names.push_back(name);
  }
  return names;
}

Options options_of(Options options, std::size_t index) {
  const SideOptions& side = options.ab.sides.at(index);
  suite::Overrides& overrides = options.overrides;
  if (index == 1 && !options.gate.changed.empty()) options.subject = options.gate.changed;
  options.plugin_path.insert(options.plugin_path.begin(), side.plugin_path.begin(),
                             side.plugin_path.end());
  std::ranges::copy(side.vars, std::back_inserter(overrides.vars));
  std::ranges::copy(side.sets, std::back_inserter(overrides.sets));
  overrides.env = side.env;
  if (side.python) overrides.python = side.python;
  overrides.unnamed_axes = set_on_both(options.ab);
  overrides.reports.clear();  // they are of the comparison
  return options;
}

// What makes the side what it is. An environment's values may be long, and are in the findings.
std::string short_form(const SideOptions& side) {
  std::string text;
  for (const std::string& folder : side.plugin_path) text += ", plugins in " + folder;
  for (const Names* assignments : {&side.vars, &side.sets}) {
    for (const std::string& assignment : *assignments) text += ", " + assignment;
  }
  for (const std::string& assignment : side.env) text += ", with " + name_in(assignment) + " set";
  if (side.python) text += ", in " + *side.python;
  return text;
}

experiment::AbSide load_side(Workspace& workspace, supervisor::PluginCatalog& catalog,
                             const Options& options, std::size_t index) {
  return {workspace.load_suite(options, catalog), workspace.find_suite(options.subject),
          options.subject + short_form(options.ab.sides.at(index))};
}

void refuse_revision(const std::string& name) {
  const bool is_revision = name == "HEAD" || name.starts_with("HEAD~") ||
                           name.starts_with("HEAD^") || name == "main" || name == "master" ||
                           name.starts_with("origin/");
  std::error_code unreadable;
  if (!is_revision || std::filesystem::exists(name, unreadable)) return;
  throw std::invalid_argument(fmt::format(
      "`ab` takes two suite files, and '{0}' looks like a git revision. Check it out with `git "
      "worktree add ../base {0}`, build it, and name the suite there.",
      name));
}

// A folder that lacks the plugin would leave both sides with the installed one.
void expect_other_plugins(const gate::Both<experiment::AbSide>& sides) {
  std::map<std::string, std::filesystem::path> libraries;
  for (const suite::Case& spec : sides[0].suite.cases)
    libraries[spec.id] = spec.benchmark.call.library;
  const auto differs = [&](const suite::Case& spec) {
    std::error_code missing;
    return !std::filesystem::equivalent(libraries[spec.id], spec.benchmark.call.library, missing);
  };
  if (std::ranges::any_of(sides[1].suite.cases, differs)) return;
  throw std::invalid_argument(fmt::format(
      "both sides resolve to the same plugins, such as {}; check that --base-plugin-path and "
      "--new-plugin-path hold the suite's, or add --allow-shared-files",
      sides[1].suite.cases.front().benchmark.call.library.string()));
}

// Not the suites' reporters, whose files hold runs.
std::vector<report::Output> outputs_of(const gate::Both<experiment::AbSide>& sides,
                                       const std::string& stem, const Options& options,
                                       Workspace& workspace) {
  return plan_outputs(options, usual_reporters(), workspace.catalog, stem,
                      {sides[0].file, sides[1].file});
}

// A comparison has no journal whose lock would keep a second one from replacing its reports.
std::list<platform::Claim> claim_files(const std::vector<report::Output>& outputs) {
  std::list<platform::Claim> claims;
  for (const report::Output& output : outputs) {
    if (!output.file || is_other(*output.file) || claims.emplace_back(*output.file).is_held())
      continue;
    throw std::runtime_error(
        fmt::format("another comparison is going to write '{}'; wait for it, or give this one "
                    "another --out or path",
                    output.file->string()));
  }
  return claims;
}

gate::ExitStatus ab_on_slurm(const gate::Both<experiment::AbSide>& sides,
                             const results::Shard& shard, const Options& options,
                             Workspace& workspace) {
  const supervisor::Workers& workers = workspace.workers;
  const execute::JobSettings settings =
      job_settings("ab", options, shard,
                   {{sides[0].suite, sides[0].file}, {sides[1].suite, sides[1].file}}, workers);
  report::Reporting reporting(outputs_of(sides, "comparison", options, workspace),
                              std::filesystem::current_path(), workers);
  results::Comparison blank = experiment::blank_comparison(sides, workers);
  blank.shard = shard;

  const execute::JobFolder folder(job_folder(options, "comparison"));
  const auto joined = execute::run_as_jobs(blank, folder, settings, workers);
  const report::Conclusion conclusion = report::conclude(reporting, joined.whole);
  advise_resume(joined.whole.complete, joined.lost_jobs, conclusion.reported);
  return conclusion.status;
}

}  // namespace

gate::ExitStatus ab(const Options& options) {
  for (const std::string& name : {options.subject, options.gate.changed}) refuse_revision(name);
  const auto& [base_only, new_only] = options.ab.sides;
  if (options.gate.changed.empty() && short_form(base_only).empty() &&
      short_form(new_only).empty()) {
    throw std::invalid_argument(
        "`ab` needs two sides: give a second suite, or an option such as --new-set, --new-env, "
        "--new-python or --new-plugin-path");
  }
  const gate::Policy policy = policy_of(options.gate);
  const auto split = split_of(options);
  const Options of_base = options_of(options, 0);
  const Options of_new = options_of(options, 1);
  Workspace workspace(of_new);
  supervisor::PluginCatalog base_catalog = workspace.make_catalog(of_base);
  gate::Both<experiment::AbSide> sides{load_side(workspace, base_catalog, of_base, 0),
                                       load_side(workspace, workspace.catalog, of_new, 1)};
  if (base_only.plugin_path != new_only.plugin_path && !options.ab.allow_shared_files)
    expect_other_plugins(sides);

  experiment::align_cases(sides);

  experiment::AbSettings settings{.installation = workspace.installation,
                                  .policy = policy,
                                  .wrap = options.wrap,
                                  .one_at_a_time = options.ab.one_at_a_time,
                                  .allow_shared_files = options.ab.allow_shared_files};
  if (split) {
    const results::Shard& shard =
        settings.shard.emplace(execute::shard_of(sides, settings, *split));
    if (options.cluster.job) {
      settings.outputs = job_outputs(job_folder(options, "comparison"), shard, workspace);
      return job_status(experiment::run_ab(std::move(sides), workspace.workers, settings),
                        settings.outputs);
    }
    if (options.cluster.slurm) return ab_on_slurm(sides, trimmed(shard), options, workspace);
  }
  settings.outputs = outputs_of(sides, stem_of("comparison", settings.shard), options, workspace);
  const auto claims = claim_files(settings.outputs);
  return experiment::run_ab(std::move(sides), workspace.workers, settings);
}

}  // namespace harness::cli
