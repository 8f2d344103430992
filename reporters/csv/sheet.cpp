#include "csv/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"

namespace harness::reporters {
namespace {

// Importers may drop spaces and quotes first, and some in East Asia take the full-width signs.
bool starts_formula(std::string_view text) {
  constexpr auto signs =
      std::to_array<std::string_view>({"=", "+", "-", "@", "＝", "＋", "－", "＠"});
  text.remove_prefix(std::min(text.find_first_not_of(" \n\""), text.size()));
  return std::ranges::any_of(signs, [&](std::string_view sign) { return text.starts_with(sign); });
}

}  // namespace

std::string csv_field(const std::string& text) {
  const std::string shown = base::printable(text);  // which has no tab or carriage return
  std::string field;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    // Where the list separator is a semicolon, a spreadsheet doesn't see these quotes as a field's,
    // so it starts a cell after every semicolon and newline.
    const bool may_start_cell = i == 0 || shown[i - 1] == ';' || shown[i - 1] == '\n';
    if (may_start_cell && starts_formula(std::string_view(shown).substr(i))) field += '\'';
    field.append(shown[i] == '"' ? 2 : 1, shown[i]);
  }
  return field.find_first_of(",;\"\n ") == std::string::npos ? field : '"' + field + '"';
}

std::string csv_field(const value::Value& cell) {
  if (const auto* whole = cell.get<std::int64_t>()) return std::to_string(*whole);
  if (const auto* real = cell.get<double>()) return fmt::format("{}", *real);
  return cell.is_null() ? "" : csv_field(value::to_text(cell));
}

void Sheet::set(const std::string& column, const value::Value& cell) {
  if (const auto* members = cell.get<value::Map>()) {
    for (const auto& [key, member] : *members) set(value::dotted(column, key), member);
  } else if (!cell.is_null()) {
    rows_.back()[column] = csv_field(cell);
  }
}

std::string Sheet::text() const {
  std::set<std::string> others;
  for (const auto& row : rows_) {
    for (const auto& [column, field] : row) others.insert(column);
  }
  for (const std::string& column : columns_) others.erase(column);
  std::vector<std::string> columns = columns_;
  columns.insert(columns.end(), others.begin(), others.end());

  std::string lines;
  const auto add_line = [&](const auto& field_of) {
    for (const std::string& column : columns)
      lines += field_of(column) + (&column == &columns.back() ? "\r\n" : ",");
  };
  add_line([](const std::string& column) { return csv_field(column); });
  for (const auto& row : rows_) {
    add_line([&](const std::string& column) { return row.contains(column) ? row.at(column) : ""; });
  }
  return lines;
}

}  // namespace harness::reporters
