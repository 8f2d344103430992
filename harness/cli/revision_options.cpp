#include "cli/revision_options.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "base/log.hpp"
#include "base/paths.hpp"

namespace harness::cli {

void RevisionOptions::add_to(Command& command) {
  command.option("--cache-size", "SIZE", cache_size, "The most that kept builds may take (10GiB)");
  command.flag("--one-layout", one_layout, "Measure revisions as built, with no relinking");
}

std::unique_ptr<revisions::Builder> RevisionOptions::builder(const SuiteOptions& suite,
                                                             const ReportOptions& reports,
                                                             const Workspace& workspace) const {
  namespace fs = std::filesystem;
  const auto size = cache_size == "0" ? Bytes{} : results::parse_bytes(cache_size);
  if (!size) {
    throw std::invalid_argument(fmt::format(
        "--cache-size must be a size with its unit, such as 10GiB, not '{}'", cache_size));
  }
  const fs::path file =
      base::resolve_path(workspace.find_suite(suite.name).string(), fs::current_path());
  if (std::error_code absent;
      fs::equivalent(file.parent_path(), workspace.installation.suites(), absent) &&
      !fs::exists(suite.name)) {
    throw std::invalid_argument(
        fmt::format("'{}' is a bundled suite, which has no revisions; name one in your repository",
                    suite.name));
  }
  revisions::BuildSettings settings{
      file, suite.overrides.vars, base::resolve_path(reports.out, fs::current_path()), {}, *size};
  for (const suite::ReportRequest& request : reports.requests) {
    if (request.path)
      settings.outputs.push_back(base::resolve_path(*request.path, fs::current_path()));
  }
  return std::make_unique<revisions::Builder>(std::move(settings), workspace.installation,
                                              workspace.workers.guardian);
}

experiment::AbSide RevisionOptions::side_of(const revisions::Build& build, SuiteOptions options,
                                            Workspace& workspace,
                                            supervisor::PluginCatalog& catalog) const {
  experiment::AbSide side{.source = fmt::format("{} in {}", options.name, build.name),
                          .relinker = one_layout ? nullptr : build.relinker.get()};
  if (build.borrowing) side.findings.push_back(*build.borrowing);
  if (build.failure) {
    // Otherwise no change could bring in a suite together with the build's target for it.
    if (!build.borrowing || !options.overrides.may_be_broken)
      throw std::invalid_argument(*build.failure);
    side.findings.push_back({"build", results::Severity::warning, *build.failure});
  }
  options.name = build.suite;
  side.suite = workspace.load_suite(options, catalog);
  return side;
}

void say_what_checkouts_lack(const revisions::Builder& builder) {
  if (const std::string text = revisions::what_checkouts_lack(builder.project()); !text.empty())
    base::log(base::Level::info, text);
}

void explaining_failures(const revisions::Builder& builder, const std::function<void()>& action) {
  try {
    action();
  } catch (const suite::SuiteError&) {
    say_what_checkouts_lack(builder);
    throw;
  }
}

}  // namespace harness::cli
