#include <stdexcept>

#include "base/paths.hpp"
#include "cli/commands.hpp"
#include "cli/stored.hpp"
#include "cli/workspace.hpp"
#include "execute/join.hpp"
#include "execute/parts.hpp"
#include "report/conclusion.hpp"
#include "suite/load.hpp"

namespace harness::cli {
namespace {

using gate::ExitStatus;
using results::Comparison;
using results::Results;

struct MergeOptions {
  std::vector<std::string> files;
  ReportOptions reports;
  PluginOptions plugins;

  void add_to(Command& command) {
    command.option("SHARDS", "FILE", files, "Each shard's JSON file").required();
    reports.add_to(command);
    plugins.add_to(command);
  }
};

template <class Document>
std::vector<Document> whole_set(std::vector<execute::Part<Document>> parts) {
  execute::expect_whole(parts);
  std::vector<Document> documents;
  documents.reserve(parts.size());
  for (auto& part : parts) documents.push_back(std::move(part.document));
  return documents;
}

report::Reporting reporting_of(const MergeOptions& options, const std::string& name,
                               Workspace& workspace) {
  std::vector<std::filesystem::path> inputs;
  inputs.reserve(options.files.size());
  for (const std::string& file : options.files)
    inputs.push_back(base::resolve_path(file, std::filesystem::current_path()));
  return workspace.start_reporting(options.reports, usual_reporters(), name, inputs);
}

ExitStatus merge_parts(std::vector<Results> parts, const MergeOptions& options) {
  Workspace workspace(options.plugins);
  const suite::Suite suite = suite::load_analyzers(
      parts.front().shard.value_or(results::Shard{}).analyzers, workspace.catalog);
  workspace.workers.secrets = supervisor::Secrets(suite.secrets);
  Results whole = execute::join(std::move(parts));
  whole.title = options.reports.title.value_or(whole.title);
  report::Reporting reporting =
      reporting_of(options, whole.suite.empty() ? "results" : whole.suite, workspace);
  return report::conclude(suite, workspace.workers, reporting, whole).status;
}

ExitStatus merge_parts(std::vector<Comparison> parts, const MergeOptions& options) {
  Workspace workspace(options.plugins);
  Comparison whole = execute::join(std::move(parts));
  whole.title = options.reports.title.value_or(whole.title);
  report::Reporting reporting = reporting_of(options, "comparison", workspace);
  return report::conclude(reporting, whole).status;
}

ExitStatus merge(const MergeOptions& options) {
  std::vector<execute::Part<Results>> runs;
  std::vector<execute::Part<Comparison>> comparisons;
  for (const std::string& name : options.files) {
    auto document = StoredFile(name).read(results::read_document);
    if (auto* run = std::get_if<Results>(&document)) {
      runs.push_back({name, std::move(*run)});
    } else {
      comparisons.push_back({name, std::get<Comparison>(std::move(document))});
    }
  }
  if (runs.empty()) return merge_parts(whole_set(std::move(comparisons)), options);
  if (comparisons.empty()) return merge_parts(whole_set(std::move(runs)), options);
  throw std::invalid_argument(fmt::format("'{}' is a run and '{}' a comparison; merge them apart",
                                          runs.front().name, comparisons.front().name));
}

}  // namespace

void add_merge(Program& program) {
  program.add(
      "merge", merge, "Join the shards of a run or a comparison, and report on it",
      {{"harness merge harness-results/suite.shard-*.json", "Join what --shard wrote"},
       {"harness merge parts/*.json --json all.json --report junit", "Choose the reports"}});
}

}  // namespace harness::cli
