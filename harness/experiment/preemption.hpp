// Takes the time that other processes had the CPU off a process's blocks.
#pragma once

#include <span>
#include <vector>

#include "results/outcome.hpp"
#include "stats/summary.hpp"

namespace harness::experiment {

// Sets the blocks' `own_` times. `samples` are all of theirs, in order, and `on_cpu` has for each
// block its samples' CPU times, or none.
//
// On a contended CPU a short call can slip between two interruptions and a long one can't, so even
// the fastest samples would overstate a large change. A body that computes takes its CPU time. But
// one that watches a clock or a device goes on while it is interrupted, and takes more than that.
// It gives itself away by taking the same time with varying amounts of CPU time.
void discount_preemption(std::span<results::Block> blocks,
                         std::span<const std::vector<double>> on_cpu, stats::Values samples);

}  // namespace harness::experiment
