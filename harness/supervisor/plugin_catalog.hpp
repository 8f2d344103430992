// Finds plugins, and has a worker describe each one that is asked for.
#pragma once

#include <list>
#include <map>
#include <string>

#include "host/search.hpp"
#include "suite/catalog.hpp"
#include "supervisor/pythons.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::supervisor {

class PluginCatalog final : public suite::Catalog {
 public:
  // The search goes through `given`, the suite's folders, HARNESS_PLUGIN_PATH, then `installed`.
  PluginCatalog(const Workers& workers, host::SearchPath given,
                const std::filesystem::path& installed);

  void add_suite_folders(const host::SearchPath& folders) override;
  const suite::Plugin* find(const std::string& name, const suite::Loading& loading) override;
  const suite::Python& find_python(const std::string& given,
                                   const std::filesystem::path& folder) override {
    return pythons_.find(given, folder);
  }
  const suite::Python& default_python(bool runs_inside) override {
    return pythons_.installed(runs_inside);
  }
  [[nodiscard]] std::vector<std::string> names() const override {
    return host::plugin_names(folders_);
  }
  [[nodiscard]] host::SearchPath folders() const override { return folders_; }

 private:
  struct Attempt {
    suite::Loading loading;
    suite::Plugin plugin;
  };

  [[nodiscard]] suite::Plugin describe(const std::string& name, const host::Location& location,
                                       const suite::Loading& loading) const;

  const Workers& workers_;
  Pythons pythons_{workers_.guardian};
  std::size_t given_count_;
  host::SearchPath folders_;
  std::map<std::string, std::list<Attempt>> attempts_;  // by name
};

}  // namespace harness::supervisor
