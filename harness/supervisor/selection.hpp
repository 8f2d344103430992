// Which cases run: those that benchmarks expand into, and that the filter lets through.
#pragma once

#include <string>
#include <vector>

#include "suite/suite.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::supervisor {

// Replaces each case whose benchmark expands by the cases that it gives. Each of those is compared
// with its namesake among the baseline's, if that expands too. Throws std::invalid_argument for a
// baseline that a benchmark was expected to give, and didn't.
void expand_cases(suite::Suite& suite, const Workers& workers);

std::vector<std::string> ids_of(const suite::Suite& suite);

// The positions of the ids with a match for `pattern`. Throws std::invalid_argument, which names
// `option`, for a bad pattern or one that matches nothing.
std::vector<std::size_t> find_matches(const std::vector<std::string>& ids,
                                      const std::string& pattern, const char* option,
                                      bool may_be_none = false);

// Keeps the cases with a match for `pattern` in their id, and the baselines that their budgets
// need. It throws likewise.
void filter_cases(suite::Suite& suite, const std::string& pattern);

}  // namespace harness::supervisor
