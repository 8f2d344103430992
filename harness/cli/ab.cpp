#include "experiment/ab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/revision_options.hpp"
#include "gate/differences.hpp"

namespace harness::cli {
namespace {

using suite::Names;

// What one side has on top of the options for both.
struct SideOptions {
  Names plugin_path, vars, sets, env;
  std::optional<std::string> python;

  void add_to(Command& command, const std::string& side) {
    const std::string flag = "--" + side;
    const std::string only = ", on the " + side + " side only";
    command.option(flag + "-plugin-path", "DIR", plugin_path, "--plugin-path" + only);
    command.option(flag + "-set", "PARAM=VALUE", sets, "--set" + only);
    command.option(flag + "-var", "NAME=VALUE", vars, "--var" + only);
    command.option(flag + "-env", "NAME=TEXT", env, "An environment variable" + only);
    command.option(flag + "-python", "PATH", python, "--python" + only);
  }
};

struct AbOptions {
  SuiteOptions suite;
  std::string new_suite;
  std::optional<std::string> base_ref, new_ref;
  bool merge_base = false;
  RevisionOptions revisions;
  GateOptions gate;
  gate::Both<SideOptions> sides;
  bool allow_shared_files = false;
  bool no_profile = false;
  std::string time_limit = "10min";
  ReportOptions reports;
  MeasuringOptions measuring;

  void add_to(Command& command) {
    suite.add_to(command, "The suite, or with two of them the base's");
    command.option("NEW_SUITE", "SUITE", new_suite,
                   "The new side's; without it, the --base and --new options tell the sides apart");
    command.option("--base-ref", "REF", base_ref, "Build this git revision as the base")
        .excludes("NEW_SUITE");
    command
        .option("--new-ref", "REF", new_ref,
                "Build this one as the new side, and not the working tree")
        .needs("--base-ref");
    command.flag("--merge-base", merge_base, "The base is where the new side left --base-ref")
        .needs("--base-ref");
    revisions.add_to(command);
    gate.add_to(command);
    for (const std::size_t side : {0U, 1U}) sides.at(side).add_to(command, gate::side_name(side));
    command.flag("--allow-shared-files", allow_shared_files,
                 "Compare two checkouts that run the same project files");
    command.option("--time-limit", "DURATION", time_limit,
                   "After this, undecided cases get no more than their first 10 s (10min)");
    command.flag("--no-profile", no_profile, "Don't look for the culprits of slower cases");
    reports.add_to(command);
    measuring.add_to(command);
  }
};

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

SuiteOptions options_of(const AbOptions& ab, std::size_t index) {
  const SideOptions& side = ab.sides.at(index);
  SuiteOptions options = ab.suite;
  suite::Overrides& overrides = options.overrides;
  if (index == 1 && !ab.new_suite.empty()) options.name = ab.new_suite;
  Names& folders = options.plugins.path;
  folders.insert(folders.begin(), side.plugin_path.begin(), side.plugin_path.end());
  std::ranges::copy(side.vars, std::back_inserter(overrides.vars));
  std::ranges::copy(side.sets, std::back_inserter(overrides.sets));
  overrides.env = side.env;
  if (side.python) overrides.python = side.python;
  overrides.unnamed_axes = set_on_both(ab);
  overrides.title = ab.reports.title;
  overrides.may_be_broken = index == 0;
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

void refuse_revision(const std::string& name) {
  const bool is_revision = name == "HEAD" || name.starts_with("HEAD~") ||
                           name.starts_with("HEAD^") || name == "main" || name == "master" ||
                           name.starts_with("origin/");
  std::error_code unreadable;
  if (!is_revision || std::filesystem::exists(name, unreadable)) return;
  throw std::invalid_argument(fmt::format(
      "'{0}' looks like a git revision, and not a suite; write `harness ab SUITE --base-ref {0}`",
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

// What the options for one side change is what is being compared. To see what its variables reach,
// the base's suite is read once more, with the new side's.
std::set<std::string> varied_on_purpose(const AbOptions& ab, const suite::Suite& base,
                                        Workspace& workspace) {
  std::set<std::string> names;
  for (const SideOptions& side : ab.sides) {
    for (const std::string& assignment : side.sets)
      names.insert(assignment.substr(0, assignment.find_first_of(".=")));
  }
  if (ab.sides[0].vars == ab.sides[1].vars) return names;
  SuiteOptions options = options_of(ab, 0);
  options.name = base.file;
  options.overrides.vars = options_of(ab, 1).overrides.vars;
  supervisor::PluginCatalog catalog = workspace.make_catalog(options.plugins);
  try {
    std::map<std::string, results::Case> others;
    for (const suite::Case& spec : workspace.load_suite(options, catalog).cases)
      others[spec.id] = experiment::blank_case(spec);
    for (const suite::Case& spec : base.cases) {
      if (!others.contains(spec.id)) continue;
      for (const auto& [name, change] :
           gate::work_differences(experiment::blank_case(spec), others.at(spec.id)))
        names.insert(name);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only the new suite has them
  }
  return names;
}

using Builds = gate::Both<std::unique_ptr<revisions::Build>>;

// The new side comes first, since it is the likelier to fail, and the user may go on editing.
Builds build_sides(const AbOptions& ab, const std::string& base_ref,
                   const revisions::Builder& builder) {
  const revisions::Project& project = builder.project();
  const revisions::Repository& repository = project.repository;
  std::string base = repository.resolve(base_ref, "--base-ref");
  const revisions::Source changed =
      ab.new_ref ? source_at(project, repository.resolve(*ab.new_ref, "--new-ref"), *ab.new_ref)
                 : working_tree(project);
  if (ab.merge_base) base = repository.merge_base(base, changed.commit);
  Builds builds;
  builds[1] = builder.build(changed, ab.sides[1].vars);
  if (const auto& failure = builds[1]->failure) {
    say_what_checkouts_lack(builder);
    throw std::invalid_argument(*failure);
  }
  builds[0] = builder.build(
      source_at(project, base, (ab.merge_base ? "the merge base with " : "") + base_ref),
      ab.sides[0].vars);
  return builds;
}

gate::ExitStatus ab(const AbOptions& options) {
  for (const std::string& name : {options.suite.name, options.new_suite}) refuse_revision(name);
  const auto& [base_only, new_only] = options.sides;
  if (!options.base_ref && options.new_suite.empty() && short_form(base_only).empty() &&
      short_form(new_only).empty()) {
    throw std::invalid_argument(
        "`ab` needs two sides: give --base-ref, a second suite, or an option such as --new-set, "
        "--new-env, --new-python or --new-plugin-path");
  }
  gate::Policy policy = options.gate.policy();
  execute::Dispatch how = options.measuring.dispatch("ab", options.reports.out);
  const auto time_limit = results::parse_duration(options.time_limit);
  if (!time_limit) {
    throw std::invalid_argument(
        fmt::format("--time-limit must be a duration with its unit, such as 10min, not '{}'",
                    options.time_limit));
  }
  how.session.engine.time_limit = *time_limit;
  const SuiteOptions of_base = options_of(options, 0);
  const SuiteOptions of_new = options_of(options, 1);
  Workspace workspace(of_new.plugins);
  supervisor::PluginCatalog base_catalog = workspace.make_catalog(of_base.plugins);
  std::unique_ptr<revisions::Builder> builder;
  Builds builds;
  gate::Both<experiment::AbSide> sides;
  if (const auto& base_ref = options.base_ref) {
    builder = options.revisions.builder(options.suite, options.reports, workspace);
    builds = build_sides(options, *base_ref, *builder);
    explaining_failures(*builder, [&] {
      sides = {options.revisions.side_of(*builds[0], of_base, workspace, base_catalog),
               options.revisions.side_of(*builds[1], of_new, workspace, workspace.catalog)};
    });
  } else {
    sides = {{{workspace.load_suite(of_base, base_catalog), of_base.name},
              {workspace.load_suite(of_new), of_new.name}}};
  }
  for (const std::size_t side : {0U, 1U})
    sides.at(side).source += short_form(options.sides.at(side));
  if (base_only.plugin_path != new_only.plugin_path && !options.allow_shared_files)
    expect_other_plugins(sides);
  policy.varied = varied_on_purpose(options, sides[0].suite, workspace);

  experiment::Ab experiment(
      std::move(sides),
      {workspace.installation, policy, options.allow_shared_files, !options.no_profile},
      workspace.workers);
  // Not the suites' reporters, whose files hold runs.
  const gate::ExitStatus status = workspace.dispatch(
      experiment, std::move(how), workspace.load_reporters(options.reports, usual_reporters()));
  if (builder && status == gate::ExitStatus::case_failed) say_what_checkouts_lack(*builder);
  return status;
}

}  // namespace

void add_ab(Program& program) {
  program.add("ab", ab, "Measure two sides in turn, and say which cases got slower",
              {{"harness ab bench/suite.yaml --base-ref main",
                "Build main and the working tree, and compare them"},
               {"harness ab base/suite.yaml new/suite.yaml", "Compare two checkouts"},
               {"harness ab suite.yaml --base-set size=1024 --new-set size=2048 --threshold 5%",
                "Compare two settings"},
               {"harness ab suite.yaml --base-python old-venv --new-python new-venv",
                "Compare two PyTorches"}});
}

}  // namespace harness::cli
