// Collects a plugin's declarations while it loads, and hands them to the host.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "declaration.hpp"

namespace harness::detail {

struct Registry {
  std::list<Declaration> declarations;
  std::vector<const harness_component*> components;
  Pairs libraries;
};

HARNESS_LOCAL inline Registry& registry() {
  static Registry instance;
  return instance;
}

template <class Role>
HARNESS_LOCAL Declaration& declare(std::uint32_t role, const char* name,
                                   std::function<void(Role&)> function) {
  return registry().declarations.emplace_back(role, name, entry(std::move(function)));
}

// The static object whose initializer runs a declaration.
struct HARNESS_LOCAL Registration {
  Registration(const Declaration& /*declared*/) {}
  Registration(const std::string& library, const std::string& version) {
    registry().libraries.add(library, version);
  }
};

HARNESS_LOCAL inline const harness_plugin* enter(const harness_host* services,
                                                 harness_plugin& plugin) noexcept {
  if (plugin.components != nullptr) return &plugin;
  host = services;
  listening = services->listening;
  try {
    Registry& all = registry();
    for (Declaration& declared : all.declarations) all.components.push_back(declared.to_abi());
    all.components.push_back(nullptr);
    plugin.libraries = all.libraries.to_abi();
    plugin.components = all.components.data();
    return &plugin;
  } catch (...) {
    return nullptr;
  }
}

}  // namespace harness::detail
