#include "cli/commands.hpp"
#include "cli/stored.hpp"
#include "cli/workspace.hpp"
#include "results/documents.hpp"

namespace harness::cli {
namespace {

struct StoredReportOptions {
  std::string file;
  ReportOptions reports;
  PluginOptions plugins;

  void add_to(Command& command) {
    command.option("RESULTS", "FILE", file, "The JSON file that any command wrote").required();
    reports.add_to(command);
    plugins.add_to(command);
  }
};

gate::ExitStatus report_again(const StoredReportOptions& options) {
  Workspace workspace(options.plugins);
  // Reporters get the stored text, so that fields unknown to this version still reach them.
  StoredFile file(options.file);
  const auto document = file.read(results::read_any_document);
  constexpr std::array kinds{"results", "comparison", "bisection", "history"};
  std::string name = kinds.at(document.index());
  if (const auto* run = std::get_if<results::Results>(&document);
      run != nullptr && !run->suite.empty())
    name = run->suite;
  if (options.reports.title) {
    value::Value tree = value::parse_json(file.text);
    tree.set("title", *options.reports.title);
    file.text = value::to_json(tree) + '\n';
  }

  const auto by_default =
      options.reports.requests.empty() ? suite::Names{"console"} : suite::Names{};
  report::Reporting reporting =
      workspace.start_reporting(options.reports, by_default, name, {file.path});
  const bool reported = reporting.deliver([&](const results::TextSink& sink) { sink(file.text); });
  return reported ? gate::ExitStatus::fine : gate::ExitStatus::case_failed;
}

}  // namespace

void add_report(Program& program) {
  program.add(
      "report", report_again, "Show a stored run again, with any reporter",
      {{"harness report harness-results/suite.json --details", "Print all its tables"},
       {"harness report harness-results/suite.json --report junit=tests.xml", "Convert it"}});
}

}  // namespace harness::cli
