// The plugin's components, each in a file of its own.
#pragma once

#include <harness/plugin.hpp>

namespace taco {

void clip(harness::State& state);
void components(harness::State& state);
void info(harness::State& state);
void sample(harness::State& state);
void throughput(harness::State& state);
void summary(harness::Analysis& analysis);

}  // namespace taco
