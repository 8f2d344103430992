// What the state of a case's GPUs comes to, over its processes.
#pragma once

#include "results/case.hpp"

namespace harness::report {

// Adds a section for each GPU, and the warnings of throttling and of other processes.
void describe_gpus(results::Case& result);

}  // namespace harness::report
