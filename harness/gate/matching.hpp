// The cases of two runs, matched by id.
#pragma once

#include <vector>

#include "gate/rows.hpp"

namespace harness::gate {

// A side that lacks the case is null.
struct Match {
  const results::Case* was = nullptr;
  const results::Case* is = nullptr;
};

// The new run's cases in its order, then the missing ones. Throws std::invalid_argument for runs
// that can't be compared, so that they never pass.
std::vector<Match> match_cases(const results::Results& before, const results::Results& after);

// How many statistics could call a case slower. Throws std::invalid_argument for a metric that no
// case measured, or that has no better direction.
double count_tests(const std::vector<Match>& matches, const Policy& policy);

// The most tests that this many cases could make. A shard counts the other shards' cases so, since
// the error rate is the whole suite's.
double max_tests(std::size_t cases, const Policy& policy);

// Whether any case has it, on either side.
bool is_measured(const std::vector<Match>& matches, const Metric& metric);

}  // namespace harness::gate
