// `rate: max`: the highest rate at which a percentile of the latency keeps its budget.
#pragma once

#include <functional>
#include <optional>

namespace harness::worker {

// `keeps_budget` tries a rate, below the `capacity` that back-to-back calls reach. The answer is
// the last rate that kept it, and is within 2% of the capacity of one that didn't. There is none if
// a sixteenth of the capacity is too much.
std::optional<double> search_rate(double capacity, const std::function<bool(double)>& keeps_budget);

}  // namespace harness::worker
