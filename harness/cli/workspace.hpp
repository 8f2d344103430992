// What most commands need: the installation, its workers, and the plugins within reach.
#pragma once

#include <filesystem>
#include <string_view>

#include "cli/options.hpp"
#include "host/installation.hpp"
#include "report/reporting.hpp"
#include "suite/suite.hpp"
#include "supervisor/plugin_catalog.hpp"

namespace harness::cli {

// Those of a command that makes new results.
suite::Names usual_reporters();

struct Workspace {
  explicit Workspace(const PluginOptions& options = {});

  // Their names, sorted.
  [[nodiscard]] suite::Names bundled_suites() const;

  // The file that SUITE means.
  [[nodiscard]] std::filesystem::path find_suite(const std::string& name) const;

  // With no suite to say how long it may take to load. Null if there is none.
  const suite::Plugin* find_plugin(const std::string& name) {
    return catalog.find(name, {.timeout = std::chrono::minutes(1)});
  }

  // Checked, expanded and filtered. It points into this workspace.
  suite::Suite load_suite(const SuiteOptions& options) { return load_suite(options, catalog); }
  suite::Suite load_suite(const SuiteOptions& options, supervisor::PluginCatalog& plugins);

  // For a suite that has other plugin folders than the workspace's.
  [[nodiscard]] supervisor::PluginCatalog make_catalog(const PluginOptions& options) const;

  // With no suite: the reporters `by_default`, and those that the options name.
  std::vector<suite::Reporter> load_reporters(const ReportOptions& options,
                                              suite::Names by_default);

  // The same, ready to write files of that name, none of which is one of `inputs`.
  report::Reporting start_reporting(const ReportOptions& options, suite::Names by_default,
                                    const std::string& name,
                                    const std::vector<std::filesystem::path>& inputs);

  // Measures an experiment as the options say, and reports on it.
  gate::ExitStatus dispatch(auto& experiment, execute::Dispatch how,
                            const std::vector<suite::Reporter>& reporters) {
    how.reporters = reporters;
    if (how.place == execute::Place::job)
      how.json_reporter = load_reporters({}, {"json"}).front().invocation;
    return execute::dispatch(experiment, std::move(how), workers);
  }

  host::Installation installation = host::Installation::own();
  supervisor::Workers workers;
  supervisor::PluginCatalog catalog;
  std::map<std::string, std::string> secrets;  // of all the suites loaded
};

// Writes a line of users' text to standard output. A closed pipe is no error.
void print(std::string_view line);

}  // namespace harness::cli
