// What a row of taco_info.csv says, before any file is looked for.
#pragma once

#include <optional>
#include <string>

#include "dataset.hpp"

namespace taco {

struct Objection {
  std::string reason;  // the same for every row that shares it
  std::string detail;
};

struct Row {
  Sequence sequence;
  std::optional<Objection> objection;
};

std::vector<Row> read_rows(const std::filesystem::path& csv, const Shape& shape,
                           Calibrated calibrated);

}  // namespace taco
