// What --debug says of itself.
#pragma once

#include "results/notes.hpp"
#include "suite/suite.hpp"

namespace harness::experiment {

// Logs every setting in force for the case, the defaults too.
void log_settings(const suite::Case& spec);

results::Finding debug_warning();

}  // namespace harness::experiment
