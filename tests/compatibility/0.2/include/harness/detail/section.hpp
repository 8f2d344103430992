// Tables and lists that every reporter can show. Reports scale numbers in "s", "B", "B/s" and
// "1/s", show "ratio" as a percentage, and print any other unit after the number.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "json.hpp"

namespace harness {

struct Column {
  Column(const char* title, std::string in = {}) : name(title), unit(std::move(in)) {}
  Column(std::string title, std::string in = {}) : name(std::move(title)), unit(std::move(in)) {}

  std::string name;
  std::string unit;
};

class Table {
 public:
  Table(std::string title, const std::vector<Column>& columns) : title_(std::move(title)) {
    for (const Column& column : columns) {
      columns_.emplace_back(Fields{{"name", column.name}, {"unit", column.unit}});
    }
  }

  // One cell for each column.
  Table& row(const std::vector<Datum>& cells) {
    rows_.emplace_back(cells);
    return *this;
  }

  [[nodiscard]] Datum datum() const {
    return Fields{{"title", title_}, {"kind", "table"}, {"columns", columns_}, {"rows", rows_}};
  }

 private:
  std::string title_;
  std::vector<Datum> columns_;
  std::vector<Datum> rows_;
};

class KeyValues {
 public:
  explicit KeyValues(std::string title) : title_(std::move(title)) {}

  KeyValues& add(const std::string& name, const Datum& value, const std::string& unit = {}) {
    items_.emplace_back(Fields{{"name", name}, {"value", value}, {"unit", unit}});
    return *this;
  }

  [[nodiscard]] Datum datum() const {
    return Fields{{"title", title_}, {"kind", "list"}, {"items", items_}};
  }

 private:
  std::string title_;
  std::vector<Datum> items_;
};

}  // namespace harness
