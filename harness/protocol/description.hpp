// What a plugin declares, as the supervisor learns it without loading the plugin.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/machine.hpp"

namespace harness::protocol {

enum class Role : std::uint8_t { benchmark, checker, analyzer, reporter };
constexpr auto names(Role) {
  return std::to_array<std::string_view>({"benchmark", "checker", "analyzer", "reporter"});
}

struct Parameter {
  std::string name;
  std::string type;
  bool required = false;
  value::Value fallback;  // null for an optional parameter
  std::string help;
  std::vector<std::string> choices;
  std::optional<double> minimum, maximum;
  std::optional<value::Value> sweep;  // a list of its values, where a suite gives none

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("type", self.type);
    field("required", self.required);
    field("default", self.fallback);
    field("help", self.help);
    field("choices", self.choices);
    field("minimum", self.minimum);
    field("maximum", self.maximum);
    field("sweep", self.sweep);
  }
};

struct Component {
  Role role = Role::benchmark;
  std::string name;
  std::string help;
  std::vector<Parameter> params;
  std::map<std::string, std::string> measure;
  std::string extension;
  bool expands = false;
  bool live = false;
  bool traces = false;
  bool is_default = false;
  bool in_python = false;
  bool in_python_for_py_source = false;

  static void fields(auto& self, auto&& field) {
    field("role", self.role);
    field("name", self.name);
    field("help", self.help);
    field("params", self.params);
    field("measure", self.measure);
    field("extension", self.extension);
    field("expands", self.expands);
    field("live", self.live);
    field("traces", self.traces);
    field("is_default", self.is_default);
    field("in_python", self.in_python);
    field("in_python_for_py_source", self.in_python_for_py_source);
  }
};

struct Description {
  results::Plugin plugin;
  std::vector<Component> components;

  static void fields(auto& self, auto&& field) {
    field("plugin", self.plugin);
    field("components", self.components);
  }
};

}  // namespace harness::protocol
