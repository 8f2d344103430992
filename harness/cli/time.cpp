#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/timed_commands.hpp"
#include "cli/workspace.hpp"
#include "experiment/run.hpp"

namespace harness::cli {
namespace {

struct TimeOptions {
  CommandLines lines;
  std::optional<std::string> warmup, runs, shell;
  bool no_shell = false;
  bool ignores_failure = false;
  bool shows_output = false;
  suite::Overrides overrides;
  ReportOptions reports;
  PluginOptions plugins;
  bool one_at_a_time = false;
  bool resume = false;

  void add_to(Command& command) {
    auto& others = lines.others;
    command.option("CMD", "CMD", lines.commands, "Each is one string. The first is the baseline.")
        .required();
    command.option("-w,--warmup", "N", warmup, "Untimed runs of each command, before the rest (0)");
    command.option("-r,--runs", "N", runs, "Timed runs of each (until the ratio is known to 2%)");
    command.option("-s,--setup", "CMD", others["setup"],
                   "Run this before each of a command's five or more series of runs");
    command.option("-p,--prepare", "CMD", others["prepare"], "Run this before each run");
    command.option("-C,--conclude", "CMD", others["conclude"], "Run this after each run");
    command.option("-c,--cleanup", "CMD", others["cleanup"], "Run this after each series of runs");
    command.option("--input", "FILE", others["input"], "Their standard input (null)");
    command.option(
        "--output", "FILE", others["output"],
        "Their standard output: null, pipe, a file, or inherit for --show-output (null)");
    command.flag("--show-output", shows_output, "Show the first 256 KiB of each series' output")
        .excludes("--output");
    command.flag("-i,--ignore-failure", ignores_failure, "Time a command that fails too");
    command.option("-S,--shell", "SHELL", shell,
                   "A shell, or none (/bin/sh, if a command needs one)");
    command.flag("-N", no_shell, "The same as --shell none").excludes("--shell");
    command.group("-L,--parameter-list", "VAR VALUES", lines.lists,
                  "Put each value for {VAR}. Commas go between them.");
    command.group("-P,--parameter-scan", "VAR FIRST LAST", lines.scans,
                  "Put each of those numbers for {VAR}");
    command.option("-D,--parameter-step-size", "STEP", lines.step, "The scan's step (1)")
        .needs("--parameter-scan");
    command.option("-n,--command-name", "NAME", others["command-name"],
                   "What reports call a command");
    command.option("--measure", "RULE=VALUE", overrides.measure,
                   "Set a measuring rule, such as precision=0.5%");
    command.flag("--one-at-a-time", one_at_a_time, "Never start a series before another has ended");
    command.flag("--resume", resume, "Continue from the journal in the output folder");
    reports.add_to(command);
    plugins.add_to(command);
  }
};

std::int64_t count_for(const char* option, const std::string& text, std::int64_t least) {
  const auto count = base::parse_int(text);
  if (count && *count >= least) return *count;
  throw std::invalid_argument(
      fmt::format("{} must be a whole number from {} on, not '{}'", option, least, text));
}

// Either all the commands get a shell or none does, so that its start favours none of them.
value::Map shared_params(const TimeOptions& options, const std::vector<TimedCommand>& cases) {
  value::Map params;
  const bool wants_shell =
      !options.no_shell && std::ranges::any_of(cases, needs_shell, &TimedCommand::command);
  if (options.shell && options.shell != "default") {
    params.push_back({"shell", *options.shell});
  } else if (!options.shell && !wants_shell) {
    params.push_back({"shell", "none"});
  }
  if (options.ignores_failure) params.push_back({"exit", "any"});
  if (options.runs) params.push_back({"runs", count_for("--runs", *options.runs, 1)});
  params.push_back({"warmup_runs", count_for("--warmup", options.warmup.value_or("0"), 0)});
  return params;
}

value::List entries_of(const TimeOptions& options, const std::vector<TimedCommand>& cases) {
  const value::Map shared = shared_params(options, cases);
  value::List entries;
  for (const auto& [id, command, others] : cases) {
    value::Map params = shared;
    params.push_back({"cmd", command});
    for (const auto& [option, text] : others) {
      if (text.empty() || (option == "input" && text == "null") ||
          (option == "output" && text == "inherit"))
        continue;
      const bool drops = option == "output" && text == "null";  // though another's may be shown
      params.push_back({option == "input" ? "stdin" : option, drops ? "/dev/null" : text});
    }
    value::Map entry{{"name", id}, {"params", params}};
    if (!entries.empty()) entry.push_back({"baseline", cases.front().id});
    entries.emplace_back(std::move(entry));
  }
  return entries;
}

// One set-up may undo another, as when each builds the same file in its own way.
bool have_other_setups(const std::vector<TimedCommand>& cases) {
  const auto setup_of = [](const TimedCommand& one) {
    return one.others.contains("setup") ? one.others.at("setup") : "";
  };
  return std::ranges::any_of(
      cases, [&](const TimedCommand& one) { return setup_of(one) != setup_of(cases.front()); });
}

gate::ExitStatus time_commands(const TimeOptions& options) {
  const std::vector<TimedCommand> cases = expand(options.lines);
  Workspace workspace(options.plugins);
  if (options.shows_output || std::ranges::count(options.lines.others.at("output"), "inherit") > 0)
    workspace.workers.shows_output = true;
  SuiteOptions wanted{.name = workspace.installation.suites() / "direct/time.yaml",
                      .overrides = options.overrides};
  wanted.overrides.filling = {{"benchmarks", entries_of(options, cases)}};
  options.reports.apply_to(wanted.overrides);
  suite::Suite suite = workspace.load_suite(wanted);
  suite.file.clear();  // the results have no suite of the user's to name
  experiment::Run experiment(std::move(suite), false, workspace.workers);
  execute::Dispatch how{
      .session = {.one_at_a_time = options.one_at_a_time || have_other_setups(cases),
                  .resume = options.resume},
      .out = options.reports.out};
  return workspace.dispatch(experiment, std::move(how), experiment.suite().reporters);
}

}  // namespace

void add_time(Program& program) {
  program.add("time", time_commands, "Time commands in turn, and say which is faster",
              {{"harness time 'gzip -1 -c data' 'gzip -9 -c data'", "Compare two commands"},
               {"harness time --prepare 'make clean' --runs 10 -P jobs 1 4 'make -j{jobs}'",
                "Scan a parameter, with an untimed step before each run"},
               {"harness time --output pipe -L tool grep,rg '{tool} 7 numbers.txt'",
                "For programs that do less when their output is /dev/null"}});
}

}  // namespace harness::cli
