// Takes a git ref, or the working tree, to a built checkout in the cache.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/installation.hpp"
#include "results/notes.hpp"
#include "revisions/build_cache.hpp"
#include "revisions/relinker.hpp"
#include "revisions/source.hpp"
#include "suite/recipe.hpp"

namespace harness::revisions {

struct BuildSettings {
  std::filesystem::path suite;  // in the working tree
  suite::Names vars;
  std::filesystem::path out;                   // this command's folder for reports
  std::vector<std::filesystem::path> outputs;  // and its others
  Bytes cache_size;
};

struct Build {
  Slot slot;
  std::string name;  // of its source
  std::filesystem::path checkout, suite;
  std::unique_ptr<Relinker> relinker;
  std::optional<std::string> failure;  // with the end of its log
  // It is older than the suite or its `build`, so it may well lack what those need.
  std::optional<results::Finding> borrowing;
};

class Builder {
 public:
  // Throws SuiteError, or std::invalid_argument if the suite is in no repository.
  Builder(BuildSettings settings, host::Installation installation,
          const platform::Guardian& guardian);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();  // trims the cache, so it should outlive the builds

  [[nodiscard]] const Project& project() const { return project_; }

  // `vars` come on top of the settings'. Throws Interrupted.
  [[nodiscard]] std::unique_ptr<Build> build(const Source& source,
                                             const suite::Names& vars = {}) const;

 private:
  void run_recipe(const suite::Recipe& recipe, Build& build, Manifest& manifest) const;

  BuildSettings settings_;
  host::Installation installation_;
  const platform::Guardian& guardian_;
  std::filesystem::path cache_;
  Project project_;
  mutable std::set<std::filesystem::path> used_;  // slots, so that the log names each once
};

}  // namespace harness::revisions
