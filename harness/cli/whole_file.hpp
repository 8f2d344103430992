// A plugin or a Google Benchmark program that is given in place of a suite.
#pragma once

#include <filesystem>

#include "base/value.hpp"
#include "suite/catalog.hpp"
#include "suite/overrides.hpp"

namespace harness::cli {

// The keys of a suite that runs all that `file` has, for Overrides::filling. Throws
// std::invalid_argument if it is neither, or has nothing to run.
value::Map everything_in(const std::filesystem::path& file, const suite::Overrides& overrides,
                         suite::Catalog& catalog);

}  // namespace harness::cli
