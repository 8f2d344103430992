// What the `rate` rule asks of the rest of an entry.
#pragma once

#include <vector>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"
#include "suite/suite.hpp"

namespace harness::suite {

// A list of rates makes a case of each, as an axis of the matrix would. `levels` are the entry's
// `measure` maps, from the weakest. Returns whether it added the axis.
bool add_rate_axis(const std::vector<Node>& levels, Node& axes, Diagnostics& diagnostics);

void check_rate(const Place& place, const Case& result, Diagnostics& diagnostics);

}  // namespace harness::suite
