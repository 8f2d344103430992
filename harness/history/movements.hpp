// The changes in one series that are large enough to matter.
#pragma once

#include <vector>

#include "results/units.hpp"
#include "stats/change_points.hpp"

namespace harness::history {

struct Movements {
  std::vector<stats::Shift> shifts;  // in the series' own unit
  double last_level = 0;
  bool last_stands_out = false;  // from the level, but one value can't tell a change from a fluke
};

bool is_beyond(double before, double after, Ratio threshold);

// Shifts that are each under the threshold count as one creep once they add up to it.
Movements movements_in(stats::Values values, Ratio threshold);

}  // namespace harness::history
