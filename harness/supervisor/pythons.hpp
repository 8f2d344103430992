// Finds Python interpreters, and asks each what it is.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "host/installation.hpp"
#include "platform/guardian.hpp"
#include "suite/catalog.hpp"

namespace harness::supervisor {

// What it returns lives as long as it does.
class Pythons {
 public:
  explicit Pythons(const platform::Guardian& guardian) : guardian_(guardian) {}

  // `given` is a program or its environment's folder, from `folder`, or else a name on PATH.
  const suite::Python& find(const std::string& given, const std::filesystem::path& folder);

  // The one that `harness setup` chose, or else the installation's. Until it is `checked`, which
  // means running it, only its program is known.
  const suite::Python& installed(bool checked);

 private:
  [[nodiscard]] suite::Python examine(const std::filesystem::path& program) const;

  const platform::Guardian& guardian_;
  std::map<std::pair<std::string, std::filesystem::path>, suite::Python> given_;
  std::optional<suite::Python> installed_;
  bool is_installed_checked_ = false;
};

}  // namespace harness::supervisor
