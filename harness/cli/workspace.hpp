// What most commands need: the installation, its workers, and the plugins within reach.
#pragma once

#include <filesystem>
#include <string_view>

#include "cli/options.hpp"
#include "host/installation.hpp"
#include "suite/suite.hpp"
#include "supervisor/plugin_catalog.hpp"

namespace harness::cli {

struct Workspace {
  explicit Workspace(const Options& options);

  // Their names, sorted.
  [[nodiscard]] suite::Names bundled_suites() const;

  // The file that SUITE means.
  [[nodiscard]] std::filesystem::path find_suite(const std::string& name) const;

  // With no suite to say how long it may take to load. Null if there is none.
  const suite::Plugin* find_plugin(const std::string& name) {
    return catalog.find(name, {.timeout = std::chrono::minutes(1)});
  }

  // Checked, expanded and filtered. It points into this workspace.
  suite::Suite load_suite(const Options& options) { return load_suite(options, catalog); }
  suite::Suite load_suite(const Options& options, supervisor::PluginCatalog& plugins);

  // For a suite that has other plugin folders than the workspace's.
  [[nodiscard]] supervisor::PluginCatalog make_catalog(const Options& options) const;

  host::Installation installation = host::Installation::own();
  supervisor::Workers workers;
  supervisor::PluginCatalog catalog;
  std::map<std::string, std::string> secrets;  // of all the suites loaded
};

// Writes a line of users' text to standard output. A closed pipe is no error.
void print(std::string_view line);

}  // namespace harness::cli
