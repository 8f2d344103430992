// What the machine is.
#pragma once

#include "platform/guardian.hpp"
#include "results/machine.hpp"

namespace harness::platform {

// Fills in the host's name, system, processor model, memory and GPUs.
void describe_hardware(results::Machine& machine, const Guardian& guardian);

}  // namespace harness::platform
