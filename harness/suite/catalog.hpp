// What a suite needs to know about plugins and Pythons. The supervisor finds it out, in other
// processes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/description.hpp"
#include "results/outcome.hpp"
#include "results/rules.hpp"

namespace harness::suite {

struct Plugin {
  std::filesystem::path library;
  std::string stamp;  // of the file, when it was described
  protocol::Description description;
  // Set if it can't be used: skipped if the build left it out, or how loading it failed.
  std::optional<results::Outcome> skip_reason;
};

struct Python {
  std::filesystem::path program;  // what to run. Links stay, or it would leave its environment.
  std::string executable;         // as it names itself
  std::string stamp;              // changes when it or its packages do
  std::string problem;            // why it can't be used, if it can't
};

// What a case allows its plugin for loading.
struct Loading {
  Seconds timeout = results::Rules{}.timeout;
  std::map<std::string, std::string> env;
  std::filesystem::path folder;

  bool operator==(const Loading&) const = default;
};

class Catalog {
 public:
  Catalog() = default;
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  virtual ~Catalog() = default;

  // Called before the rest, with the suite's own `plugin_path`.
  virtual void add_suite_folders(const std::vector<std::filesystem::path>& folders) = 0;

  // Null if there is no such plugin. The result lives as long as the catalog.
  virtual const Plugin* find(const std::string& name, const Loading& loading) = 0;

  // `given` is a program, or its environment's folder, from `folder`. The result lives as long as
  // the catalog.
  virtual const Python& find_python(const std::string& given,
                                    const std::filesystem::path& folder) = 0;

  // The installation's own. It is run to check it only for a case that `runs_inside` it.
  virtual const Python& default_python(bool runs_inside) = 0;

  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual std::vector<std::filesystem::path> folders() const = 0;
};

}  // namespace harness::suite
