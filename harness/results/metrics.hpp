// A case's figures by name, and the limits that a suite may set on them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/case.hpp"

namespace harness::results {

struct Quantity {
  double number = 0;
  std::string unit;  // as format takes it
};

inline constexpr std::string_view counter_prefix = "counters.";
inline constexpr std::string_view relative_metric = "relative";

// Those that the case measured.
std::map<std::string, Quantity, std::less<>> metrics_of(const Case& result);

// The metrics besides counters.NAME.
std::vector<std::string> metric_names();

// Nothing if the case didn't measure it.
std::optional<Quantity> read_metric(const Case& result, std::string_view metric);

struct Budget {
  std::string metric;
  bool is_minimum = false;
  Quantity limit;  // with no unit, it is in the metric's own
};

}  // namespace harness::results
