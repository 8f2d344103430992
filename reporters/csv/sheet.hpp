// A table whose columns are whatever its rows name, written as RFC 4180 CSV.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace harness::reporters {

class Sheet {
 public:
  // The columns that come first, even if no row has them. The others follow, sorted by name.
  explicit Sheet(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  void add_row() { rows_.emplace_back(); }

  // In the last row. Each member of a map gets a column of its own, with a dotted name.
  void set(const std::string& column, const value::Value& cell);

  template <class T>
  void set(const std::string& column, const T& cell) {
    set(column, value::encode(cell));
  }

  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> columns_;
  std::vector<std::map<std::string, std::string>> rows_;
};

// Text as one field, which no spreadsheet takes for a formula.
std::string csv_field(const std::string& text);

// A number with every digit, text as above, and nothing for null.
std::string csv_field(const value::Value& cell);

}  // namespace harness::reporters
