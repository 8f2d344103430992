#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "history/trends.hpp"

namespace harness::cli {
namespace {

struct HistoryOptions {
  std::string folder;
  GateOptions gate;
  std::optional<std::string> recent;
  ReportOptions reports;
  PluginOptions plugins;

  void add_to(Command& command) {
    command.option("FOLDER", "DIR", folder, "Holds results files, ours or Google Benchmark's")
        .required();
    command.option("--threshold", "PERCENT", gate.threshold,
                   "The change that matters, where a case sets none (3%)");
    command.option("--fail-on-recent", "N", recent,
                   "Exit 1 if a change for the worse came in the last N commits, and has lasted");
    reports.add_to(command);
    plugins.add_to(command);
  }

  [[nodiscard]] history::TrendSettings settings() const {
    if (!recent) return {gate.policy().threshold};
    if (const std::int64_t count = base::parse_int(*recent).value_or(0); count >= 2)
      return {gate.policy().threshold, count};
    throw std::invalid_argument(fmt::format(
        "--fail-on-recent must be 2 or more, since one run can't show a change, not '{}'",
        *recent));
  }
};

// The folder may be a branch of the project's own repository, or stand apart from it.
std::vector<revisions::Repository> repositories_near(const std::filesystem::path& folder,
                                                     const platform::Guardian& guardian) {
  std::vector<revisions::Repository> found;
  for (const std::filesystem::path& place : {std::filesystem::current_path(), folder}) {
    try {
      found.push_back(revisions::Repository::around(place, guardian));
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): it is in none
    } catch (const std::system_error&) {      // NOLINT(bugprone-empty-catch): there is no git
    }
  }
  return found;
}

gate::ExitStatus show_history(const HistoryOptions& options) {
  const history::TrendSettings settings = options.settings();
  Workspace workspace(options.plugins);
  const auto folder = base::resolve_path(options.folder, std::filesystem::current_path());
  history::Archive archive = history::read_archive(folder);
  std::vector<std::filesystem::path> inputs;
  inputs.reserve(archive.runs.size());
  for (const history::StoredRun& run : archive.runs) inputs.push_back(folder / run.file);
  report::Reporting reporting =
      workspace.start_reporting(options.reports, {"console", "html", "json"}, "history", inputs);

  const history::Order order =
      order_of(archive.runs, repositories_near(folder, workspace.workers.guardian));
  results::History found = find_trends(std::move(archive), order, settings);
  found.title = options.reports.title.value_or("History of " + options.folder);
  if (!reporting.deliver([&](const results::TextSink& sink) { write_history(found, sink); }))
    return gate::ExitStatus::case_failed;
  return std::ranges::any_of(found.changes, &results::PastChange::fails)
             ? gate::ExitStatus::gate_failed
             : gate::ExitStatus::fine;
}

}  // namespace

void add_history(Program& program) {
  program.add("history", show_history, "Find the steps and creeps in a folder of stored runs",
              {{"harness run suite.yaml --report history=runs", "File a run there"},
               {"harness history runs", "List the changes, and chart every case"},
               {"harness history runs --fail-on-recent 5", "In a nightly job"}});
}

}  // namespace harness::cli
