// Reads what pytest-benchmark writes with --benchmark-json, --benchmark-save or
// --benchmark-autosave.
#pragma once

#include <optional>
#include <string_view>

#include "results/results.hpp"

namespace harness::results {

// Nothing if it is some other JSON. Throws value::FormatError if it is damaged.
std::optional<Results> read_pytest_benchmark_json(std::string_view json);

}  // namespace harness::results
