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

// The counters of a case that has a rate.
inline constexpr const char* utilization_counter = "utilization";
inline constexpr const char* max_rate_counter = "max_rate";

// Its calls arrived faster than they could be served.
bool is_overloaded(const Case& result);

// How many calls a queue that starts empty takes at this utilization, below 1, until its start no
// longer lowers the mean latency by over about 5%.
std::uint64_t calls_to_settle(double utilization);

// For "p90" and "p99", the share of the samples that are faster.
std::optional<double> tail_percentile(std::string_view metric);

// The fewest samples among which, at 99% confidence, one is beyond that percentile.
std::uint64_t samples_to_support(double percentile);

struct Budget {
  std::string metric;
  bool is_minimum = false;
  Quantity limit;  // with no unit, it is in the metric's own
};

// The upper limit on the highest of those percentiles that has one.
struct TailBudget {
  double percentile = 0;
  Seconds limit{0};

  static void fields(auto& self, auto&& field) {
    field("percentile", self.percentile);
    field("limit", self.limit);
  }
};
std::optional<TailBudget> tail_budget(const std::vector<Budget>& budgets);

}  // namespace harness::results
