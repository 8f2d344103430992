// Says why a case got slower, from one more process of each side, which is profiled and not timed.
#pragma once

#include "experiment/paired_case.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {

// Gives the row its culprits and flame graph, or a finding that says why there are none.
// `cpu_times` are per iteration. It throws only Interrupted.
void explain_slower(results::Compared& row, const gate::Both<const TriedCase*>& sides,
                    const gate::Both<Seconds>& cpu_times, const supervisor::Workers& workers,
                    const supervisor::LaunchSettings& settings);

}  // namespace harness::experiment
