// The mean step of an iteration's process: waiting for data, stalls, and the steady rest.
#pragma once

#include <optional>
#include <vector>

#include "stage_cases.hpp"

namespace torch_train {

// In seconds a step.
struct Step {
  double waiting = 0;
  double moving = 0;  // to the device
  double stall = 0;   // what the rare long steps take beyond a usual one
  double steady = 0;
};

struct Stalls {
  double seconds = 0;  // of one
  double period = 0;   // in steps
};

struct Steps {
  // Independent means: one for each process. A single process gives one for each of its cycles from
  // stall to stall, or else for each sample.
  std::vector<Step> means;
  std::optional<Stalls> stalls;  // if most processes had some
};

Steps steps_of(const Case& iteration);

// Of a top-level range, in the calls that it was collected from.
double share_of(const harness::results::Process& process, const char* range);

}  // namespace torch_train
