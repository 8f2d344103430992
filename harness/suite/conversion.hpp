// Gives what the user wrote the parameter's declared type, so that `no`, `007` and `1e3` mean what
// was meant.
#pragma once

#include <filesystem>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"
#include "suite/suite.hpp"

namespace harness::suite {

// Adds the parameter to the invocation. `folder` is the suite's.
void convert(const Node& node, const protocol::Parameter& parameter,
             const std::filesystem::path& folder, Invocation& invocation, Diagnostics& diagnostics);

}  // namespace harness::suite
