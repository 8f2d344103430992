#pragma once

#include <string>
#include <string_view>

#include "base/hash.hpp"
#include "suite/suite.hpp"

namespace harness::experiment {

// Text that changes when its parameters, its plugin or its input files do.
std::string identify(const suite::Invocation& invocation);

// Text that changes when the case's Python or its packages do. Empty if the case can't be using it.
std::string identify_python(const suite::Case& spec);

}  // namespace harness::experiment
