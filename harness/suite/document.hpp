// A suite file and those it includes, as one map.
#pragma once

#include <filesystem>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

// Included files come first and the including one is laid over them: maps merge, `benchmarks`,
// `analyzers`, `plugin_path` and `share` add up, and the rest is replaced. The node is invalid if
// `file` itself couldn't be read.
Node read_document(const std::filesystem::path& file, Diagnostics& diagnostics);

}  // namespace harness::suite
