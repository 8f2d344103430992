// What a comparison gates on, and how strictly.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/case.hpp"

namespace harness::gate {

struct Metric {
  std::string name;                                   // as --metric takes it, or time
  results::Better better = results::Better::neither;  // neither: as the counter says
  bool must_equal = false;
};

struct Policy {
  Ratio threshold{0.03};  // for cases that the base gives none
  std::vector<Metric> metrics{{"time"}};
  bool strict = false;
  bool allow_missing = false;
  bool allow_unlike_machines = false;
  bool require_compared = false;
  std::set<std::string> varied;  // the parameters, and `iterations`, that differ on purpose
};

// Throws std::invalid_argument unless it is one that --metric takes.
Metric parse_metric(std::string text);

// Of any metric but time. Nothing for a counter that the process left out.
std::optional<double> value_of(const results::Process& process, const std::string& metric);

// One for each process, or none if the case didn't measure it.
std::vector<double> values_of(const results::Case& result, const std::string& metric);

// Throws std::invalid_argument for a counter that doesn't say.
results::Better direction_of(const Metric& metric,
                             const std::map<std::string, results::CounterInfo>& counters);

}  // namespace harness::gate
