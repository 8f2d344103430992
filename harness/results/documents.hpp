// Reading any of the harness's JSON documents. The functions throw value::FormatError.
#pragma once

#include <string_view>
#include <variant>

#include "results/bisection.hpp"
#include "results/comparison.hpp"
#include "results/history.hpp"

namespace harness::results {

// What a reporter may be handed.
std::variant<Results, Comparison, Bisection, History> read_any_document(std::string_view json);

}  // namespace harness::results
