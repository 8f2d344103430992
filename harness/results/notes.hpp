// What plugins and the harness have to say besides numbers: findings and sections.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/codec.hpp"

namespace harness::results {

enum class Severity : std::uint8_t { info, warning, error };
constexpr auto names(Severity) {
  return std::to_array<std::string_view>({"info", "warning", "error"});
}

struct Finding {
  std::string check;
  Severity severity = Severity::info;
  std::string message;

  bool operator==(const Finding&) const = default;

  static void fields(auto& self, auto&& field) {
    field("check", self.check);
    field("severity", self.severity, value::required);
    field("message", self.message, value::required);
  }
};

struct Column {
  std::string name;
  std::string unit;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("unit", self.unit);
  }
};

struct Item {
  std::string name;
  value::Value value;
  std::string unit;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("value", self.value, value::required);
    field("unit", self.unit);
  }
};

enum class SectionKind : std::uint8_t { table, list };
constexpr auto names(SectionKind) { return std::to_array<std::string_view>({"table", "list"}); }

struct Section {
  std::string title;
  SectionKind kind = SectionKind::table;
  std::vector<Column> columns;
  std::vector<std::vector<value::Value>> rows;
  std::vector<Item> items;

  static void fields(auto& self, auto&& field) {
    field("title", self.title, value::required);
    field("kind", self.kind, value::required);
    if (self.kind == SectionKind::table) {
      field("columns", self.columns, value::required);
      field("rows", self.rows, value::required);
    } else {
      field("items", self.items, value::required);
    }
  }
};

}  // namespace harness::results
