// For the reporters whose formats hold only a run or a comparison.
#pragma once

#include <harness/plugin.hpp>

#include "results/documents.hpp"

namespace harness::reporters {

// Skips the reporter for any other document.
inline std::variant<results::Results, results::Comparison> measurements_in(Report& report) {
  auto document = results::read_any_document(report.json());
  if (auto* run = std::get_if<results::Results>(&document)) return std::move(*run);
  if (auto* comparison = std::get_if<results::Comparison>(&document)) return std::move(*comparison);
  report.skip("its format can't hold a bisection or a history");
}

}  // namespace harness::reporters
