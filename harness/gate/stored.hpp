// What a case's processes say when they weren't measured in pairs, as in two results files.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gate/policy.hpp"
#include "gate/verdict.hpp"

namespace harness::gate {

// One figure from each of the case's long processes, or from each of the others, that has it.
std::vector<double> per_process(
    const results::Case& result, bool is_long,
    const std::function<std::optional<double>(const results::Process&)>& figure);

// The mean of a long process is held apart, since it would be an outlier among the rest.
Figures stored_figures(const results::Case& was, const results::Case& is,
                       const std::string& metric);

// The most calls that one process timed.
std::uint64_t most_calls(const results::Case& result);

// Bytes a call, by the long processes if there are any.
std::optional<double> growth_of(const results::Case& result);

// How to settle a verdict that needs so many processes. Empty if no number would.
std::string stored_advice(std::optional<double> processes);

}  // namespace harness::gate
