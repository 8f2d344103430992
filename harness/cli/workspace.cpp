#include "cli/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "base/log.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/whole_file.hpp"
#include "gate/exit_status.hpp"
#include "platform/elf.hpp"
#include "platform/signals.hpp"
#include "report/outputs.hpp"
#include "suite/load.hpp"
#include "supervisor/case_process.hpp"
#include "supervisor/selection.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

host::SearchPath given_folders(const PluginOptions& options) {
  host::SearchPath folders;
  for (const std::string& text : options.path) {
    folders.push_back(base::resolve_path(text, fs::current_path()));
    if (!fs::is_directory(folders.back())) {
      throw std::invalid_argument(fmt::format("--plugin-path '{}' isn't a folder", text));
    }
  }
  return folders;
}

// A bundled suite's folder is the harness's own. What it measures is the first file that the user
// gave it, or else whatever is in the current folder.
fs::path users_project(const suite::Suite& bundled) {
  for (const suite::Case& spec : bundled.cases) {
    for (const fs::path& input : spec.benchmark.inputs) {
      if (input.parent_path() != bundled.folder)
        return fs::is_directory(input) ? input : input.parent_path();
    }
  }
  return fs::current_path();
}

}  // namespace

suite::Names usual_reporters() { return {"console", "markdown", "json"}; }

Workspace::Workspace(const PluginOptions& options)
    : workers{.executable = installation.worker(),
              .python_script = installation.python_worker(),
              .verbose = options.verbose,
              .shows_output = options.verbose},
      catalog(make_catalog(options)) {
  if (options.verbose) base::show_debug_messages();
  // Plugins look there for their modules first. An inherited value would be another harness's.
  ::unsetenv("HARNESS_SETUP_MODULES");
  std::error_code unreadable;
  if (const auto overlay = installation.overlay();
      overlay && fs::is_directory(overlay->modules(), unreadable)) {
    ::setenv("HARNESS_SETUP_MODULES", overlay->modules().c_str(), 1);
  }
  // Workers run in the suite's folder, but the user meant this from the current one.
  if (const char* const cache = std::getenv("HARNESS_CACHE_DIR");
      cache != nullptr && *cache != '\0') {
    ::setenv("HARNESS_CACHE_DIR", base::resolve_path(cache, fs::current_path()).c_str(), 1);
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
  const fs::path file = base::resolve_path(name, fs::current_path());
  std::error_code unreadable;
  if (fs::exists(file, unreadable) && !fs::is_directory(file, unreadable)) return name;

  const suite::Names bundled = bundled_suites();
  if (std::ranges::count(bundled, name) > 0)
    return fs::canonical(installation.suites() / (name + ".yaml"));
  if (fs::is_directory(file, unreadable)) {
    throw std::invalid_argument(fmt::format("'{}' is a folder; name the suite file in it", name));
  }
  suite::Diagnostics diagnostics;
  diagnostics.expect_file(suite::to_node(name, suite::option_place("SUITE")), file, bundled);
  diagnostics.raise();
  return name;
}

supervisor::PluginCatalog Workspace::make_catalog(const PluginOptions& options) const {
  return {workers, given_folders(options), installation.plugins()};
}

suite::Suite Workspace::load_suite(const SuiteOptions& options,
                                   supervisor::PluginCatalog& plugins) {
  const platform::ExitOnInterrupt at_once(static_cast<int>(gate::ExitStatus::interrupted));
  suite::Overrides overrides = options.overrides;
  overrides.default_reporters = usual_reporters();
  overrides.details = overrides.details || workers.verbose;
  const fs::path file = find_suite(options.name);
  const bool is_binary = platform::is_native_code(file);
  if (is_binary) overrides.filling = everything_in(file, overrides, plugins);
  suite::Suite suite = suite::load(is_binary ? installation.suites() / "direct/program.yaml" : file,
                                   overrides, plugins);
  if (is_binary) suite.file = file;
  if (!overrides.filling.empty()) suite.folder = suite.project = fs::current_path();
  if (std::error_code absent; fs::equivalent(suite.folder, installation.suites(), absent)) {
    suite.project = users_project(suite);
    for (suite::Case& one : suite.cases)
      supervisor::anchor_python_path(one.env, fs::current_path());
  }
  secrets.insert(suite.secrets.begin(), suite.secrets.end());
  workers.secrets = supervisor::Secrets(secrets);
  for (suite::Case& one : suite.cases) {
    if (one.skip_reason)
      workers.secrets.hide_in(*one.skip_reason);  // found before the secrets were known
  }
  std::erase_if(suite.reporters, [](const suite::Reporter& reporter) {
    const auto& skip_reason = reporter.invocation.plugin->skip_reason;
    if (skip_reason)
      base::log(base::Level::warning, "a reporter is skipped: " + skip_reason->message);
    return skip_reason.has_value();
  });
  supervisor::expand_cases(suite, workers);
  if (options.filter) supervisor::filter_cases(suite, *options.filter);
  return suite;
}

std::vector<suite::Reporter> Workspace::load_reporters(const ReportOptions& options,
                                                       suite::Names by_default) {
  suite::Overrides overrides{.default_reporters = std::move(by_default),
                             .details = workers.verbose};
  options.apply_to(overrides);
  return suite::load_reporters(overrides, catalog);
}

report::Reporting Workspace::start_reporting(const ReportOptions& options, suite::Names by_default,
                                             const std::string& name,
                                             const std::vector<fs::path>& inputs) {
  return {report::plan_outputs(load_reporters(options, std::move(by_default)), options.out, name,
                               inputs),
          fs::current_path(), workers};
}

void print(std::string_view line) { std::puts(base::printable(line).c_str()); }

}  // namespace harness::cli
