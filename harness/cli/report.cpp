#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/stored.hpp"
#include "cli/workspace.hpp"
#include "results/comparison.hpp"

namespace harness::cli {

gate::ExitStatus report(const Options& options) {
  Workspace workspace(options);
  // Reporters get the stored text, so that fields unknown to this version still reach them.
  StoredFile file(options.subject);
  const auto document = file.read(results::read_document);
  std::string name = "comparison";
  if (const auto* run = std::get_if<results::Results>(&document))
    name = run->suite.empty() ? "results" : run->suite;
  if (options.overrides.title) {
    value::Value tree = value::parse_json(file.text);
    tree.set("title", *options.overrides.title);
    file.text = value::to_json(tree) + '\n';
  }

  const auto by_default =
      options.overrides.reports.empty() ? suite::Names{"console"} : suite::Names{};
  report::Reporting reporting(
      plan_outputs(options, by_default, workspace.catalog, name, {file.path}),
      std::filesystem::current_path(), workspace.workers);
  const bool reported = reporting.deliver([&](const results::TextSink& sink) { sink(file.text); });
  return reported ? gate::ExitStatus::fine : gate::ExitStatus::case_failed;
}

}  // namespace harness::cli
