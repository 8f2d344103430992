// python/diagnose: the verdicts on scripts, and what their experiments came to.
#pragma once

#include <harness/plugin.hpp>

namespace python_script {

void analyze(harness::Analysis& analysis);

}  // namespace python_script
