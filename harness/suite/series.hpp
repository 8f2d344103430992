// A matrix axis that is written as {range: [FIRST, LAST, STEP]} or {powers_of_two: [LOW, HIGH]}.
#pragma once

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

// Replaces such a map by the list of its values, and leaves any other node as it is.
void expand_series(Node& axis, Diagnostics& diagnostics);

}  // namespace harness::suite
