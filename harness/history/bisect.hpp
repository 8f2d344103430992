// A whole bisection: the two ends, and then a search for each case in which they differ.
#pragma once

#include <functional>
#include <string>

#include "history/trial_log.hpp"
#include "revisions/repository.hpp"

namespace harness::history {

struct BisectSettings {
  std::string good, bad;
  results::Verdict wanted = results::Verdict::slower;
  // Throws Interrupted, or another exception for sides that can't be built or compared.
  std::function<results::Comparison(const Trial&)> compare;
};

// Incomplete after an interrupt. What `compare` throws for the two ends passes through.
results::Bisection bisect(const revisions::Repository& repository, const BisectSettings& settings,
                          TrialLog& log);

}  // namespace harness::history
