// The tables that `profile: true` adds.
#pragma once

#include <harness/plugin.hpp>

#include "facts.hpp"

namespace torch_train {

inline constexpr const char* ops_title = "Top ops";
inline constexpr const char* loading_title = "Top steps of loading";
inline constexpr const char* no_op = "(outside any op)";

// It leaves in `facts` only the costliest of each list, the largest first.
void report_profile(harness::State& state, Facts& facts);

// Sets the counter `gpu_busy`, and lists the places that wait for the GPU.
void report_gpu_use(harness::State& state, const GpuUse& use);

}  // namespace torch_train
