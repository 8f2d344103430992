#include "cli/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "cli/outputs.hpp"
#include "gate/exit_status.hpp"
#include "platform/signals.hpp"
#include "results/text.hpp"
#include "runner/log.hpp"
#include "runner/selection.hpp"
#include "suite/load.hpp"
#include "value/paths.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

host::SearchPath given_folders(const Options& options) {
  host::SearchPath folders;
  for (const std::string& text : options.plugin_path) {
    folders.push_back(value::resolve_path(text, fs::current_path()));
    if (!fs::is_directory(folders.back())) {
      throw std::invalid_argument(fmt::format("--plugin-path '{}' isn't a folder", text));
    }
  }
  return folders;
}

}  // namespace

Workspace::Workspace(const Options& options)
    : workers{.executable = installation.worker(), .verbose = options.verbose},
      catalog(make_catalog(options)) {
  // Workers run in the suite's folder, but the user meant this from the current one.
  if (const char* const cache = std::getenv("HARNESS_CACHE_DIR");
      cache != nullptr && *cache != '\0') {
    ::setenv("HARNESS_CACHE_DIR", value::resolve_path(cache, fs::current_path()).c_str(), 1);
  }
}

suite::Names Workspace::bundled_suites() const {
  suite::Names names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(installation.suites(), unreadable)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

fs::path Workspace::find_suite(const std::string& name) const {
  const fs::path file = value::resolve_path(name, fs::current_path());
  std::error_code unreadable;
  if (fs::exists(file, unreadable) && !fs::is_directory(file, unreadable)) return name;

  const suite::Names bundled = bundled_suites();
  if (std::ranges::count(bundled, name) > 0)
    return fs::canonical(installation.suites() / (name + ".yaml"));
  if (fs::is_directory(file, unreadable)) {
    throw std::invalid_argument(fmt::format("'{}' is a folder; name the suite file in it", name));
  }
  suite::Mistakes mistakes;
  mistakes.expect_file(suite::to_node(name, suite::option_place("SUITE")), file, bundled);
  mistakes.raise();
  return name;
}

runner::PluginCatalog Workspace::make_catalog(const Options& options) const {
  return {workers, given_folders(options), installation.plugins()};
}

suite::Suite Workspace::load_suite(const Options& options, runner::PluginCatalog& plugins) {
  const platform::ExitOnInterrupt at_once(static_cast<int>(gate::ExitStatus::interrupted));
  suite::Overrides overrides = options.overrides;
  overrides.default_reporters = usual_reporters();
  if (options.debug) {
    overrides.checks.insert(overrides.checks.end(),
                            {"debug-nans", "compile-log", "rank-promotion"});
    overrides.measure.emplace_back("processes=1");
  }
  suite::Suite suite = suite::load(find_suite(options.subject), overrides, plugins);
  secrets.insert(suite.secrets.begin(), suite.secrets.end());
  workers.secrets = runner::Secrets(secrets);
  for (suite::Case& one : suite.cases) {
    if (one.obstacle)
      workers.secrets.hide_in(*one.obstacle);  // found before the secrets were known
  }
  std::erase_if(suite.reporters, [](const suite::Reporter& reporter) {
    const auto& obstacle = reporter.invocation.plugin->obstacle;
    if (obstacle)
      runner::log(runner::Level::warning, "a reporter is skipped: " + obstacle->message);
    return obstacle.has_value();
  });
  runner::expand_cases(suite, workers);
  if (options.filter) runner::filter_cases(suite, *options.filter);
  return suite;
}

void print(std::string_view line) { std::puts(results::printable(line).c_str()); }

}  // namespace harness::cli
