// Where a noisy series moves from one level to another, at once or gradually.
#pragma once

#include <cstddef>
#include <vector>

#include "stats/summary.hpp"

namespace harness::stats {

struct Shift {
  std::size_t begin = 0;  // the first value that has left the old level
  std::size_t end = 0;    // the first at the new one, which for a step is the same
  double before = 0, after = 0;
  std::size_t earliest = 0, latest = 0;  // for a step, where it lies 99 times in 100
};

// With each value that stands far from its neighbours replaced by their median (Hampel's filter).
std::vector<double> without_spikes(Values series);

// Fits levels that steps and ramps join, with noise that is autoregressive of order 1, by penalized
// likelihood. Differences below `resolution` count as noise even in a series that has none.
std::vector<Shift> find_shifts(Values series, double resolution);

}  // namespace harness::stats
