// The overview's counters and sections.
#pragma once

#include <harness/plugin.hpp>

#include "overview.hpp"

namespace torch_train {

void report_overview(harness::State& state, const Overview& overview);

}  // namespace torch_train
