#include "gate/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace harness::gate {
namespace {

using results::Case;
using results::Process;
using Cases = std::map<std::string, const Case*>;

Cases index(const results::Results& run, const char* side) {
  if (!run.complete) {
    throw std::invalid_argument(
        fmt::format("the {} run is incomplete; finish it with --resume", side));
  }
  Cases cases;
  for (const Case& result : run.cases) {
    const auto has_no_samples = [](const Process& process) { return process.samples.empty(); };
    const bool lacks_samples = std::ranges::any_of(result.processes, has_no_samples) ||
                               (result.time && result.processes.empty());
    if (lacks_samples || !cases.emplace(result.id, &result).second) {
      throw std::invalid_argument(
          fmt::format("in the {} run, '{}' {}", side, result.id,
                      lacks_samples ? "has lost its samples" : "stands twice"));
    }
  }
  return cases;
}

bool has(const Case* side, const Metric& metric) {
  return side != nullptr && !values_of(*side, metric.name).empty();
}

// Time is tested twice: the typical one, and the mean.
double tests_of(const Metric& metric) {
  if (metric.must_equal) return 0;
  return metric.name == "time" ? 2 : 1;
}

}  // namespace

std::vector<Match> match_cases(const results::Results& before, const results::Results& after) {
  const Cases base = index(before, "base");
  const Cases changed = index(after, "new");
  std::vector<Match> matches;
  matches.reserve(after.cases.size());
  for (const Case& is : after.cases)
    matches.push_back({base.contains(is.id) ? base.at(is.id) : nullptr, &is});
  for (const Case& was : before.cases) {
    if (!changed.contains(was.id)) matches.push_back({.was = &was});
  }
  if (matches.size() == base.size() + changed.size())
    throw std::invalid_argument("the two runs have no case in common; cases are matched by id");
  return matches;
}

double count_tests(const std::vector<Match>& matches, const Policy& policy) {
  double tests = 0;
  for (const Metric& metric : policy.metrics) {
    for (const auto& [was, is] : matches) {
      if (!has(was, metric) || !has(is, metric)) continue;
      direction_of(metric, was->counter_info);
      tests += tests_of(metric);
    }
    if (metric.name != "time" && !is_measured(matches, metric)) {
      throw std::invalid_argument(
          fmt::format("--metric {}: no case of either run measured it", metric.name));
    }
  }
  return tests;
}

double max_tests(std::size_t cases, const Policy& policy) {
  double each = 0;
  for (const Metric& metric : policy.metrics) each += tests_of(metric);
  return each * static_cast<double>(cases);
}

bool is_measured(const std::vector<Match>& matches, const Metric& metric) {
  return std::ranges::any_of(
      matches, [&](const Match& match) { return has(match.was, metric) || has(match.is, metric); });
}

}  // namespace harness::gate
