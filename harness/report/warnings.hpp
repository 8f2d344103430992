// Reasons not to trust a case's number, each with what to do about it.
#pragma once

#include <string>
#include <vector>

#include "results/case.hpp"

namespace harness::report {

// Of a summarized case: noise, drift, outliers, warm-up, a removed body, samples too short to time.
// Interleaving cancels noise, so a case that `is_compared` isn't warned of that.
std::vector<results::Finding> measurement_warnings(const results::Case& result,
                                                   bool is_compared = false);

// One for each of the dotted paths `given` that the case never read.
std::vector<results::Finding> unread_warnings(const results::Case& result,
                                              const std::vector<std::string>& given);

}  // namespace harness::report
