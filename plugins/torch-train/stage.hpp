// Runs a stage in the engine that its model needs, and reports what that found.
#pragma once

#include <harness/plugin.hpp>

#include <string>

namespace torch_train {

// A Python model runs in Python. The others run in the LibTorch module.
void run_stage(harness::State& state, const std::string& stage);

}  // namespace torch_train
