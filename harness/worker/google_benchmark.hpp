// What the worker gets from Google Benchmark: timed blocks with their CPU time, and the machine.
#pragma once

#include <cstdint>

#include "worker/runtime.hpp"

namespace harness::worker {

// The first two are as Runtime describes them.
void start_google_benchmark();
Seconds run_timed_block(Sampler& sampler, std::uint64_t samples, std::uint64_t calls,
                        const OnSample& on_sample);

// The CPUs, their caches and their load, and the worker's library versions.
results::Machine survey_machine();

}  // namespace harness::worker
