// A benchmark says why it ran on the CPU without knowing whether the machine has a GPU.
#pragma once

#include "platform/guardian.hpp"
#include "results/outcome.hpp"

namespace harness::supervisor {

// Completes the outcome's `unused-gpu` findings with the GPU's name, or drops them if the machine
// has none or the process used one after all.
void settle_unused_gpu(results::Outcome& outcome, const platform::Guardian& guardian);

}  // namespace harness::supervisor
