// What differs between two runs besides their timings.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace harness::gate {

// Differences of processor and GPU, which make timings incomparable. What one side didn't record
// is no difference.
std::vector<std::string> hardware_differences(const results::Machine& before,
                                              const results::Machine& after);

// The same for two runs. In a merged one, each case is held against its own machine.
std::vector<std::string> hardware_differences(const results::Results& before,
                                              const results::Results& after);

// Of the system, the drivers, the libraries and the plugins.
std::vector<std::string> version_differences(const results::Results& before,
                                             const results::Results& after);

// Those, and differences of system, versions, measuring rules, parameters and thresholds, and the
// cases that ran on a software device.
std::vector<results::Finding> differences(const results::Results& before,
                                          const results::Results& after);

// The parameters, and the `iterations` rule, that differ: "NAME was A and is B", by their names.
std::map<std::string, std::string> work_differences(const results::Case& was,
                                                    const results::Case& is);

// Apart from the hardware's, which refuse a comparison, since older results don't record it.
std::vector<std::string> usable_cpu_differences(const results::Results& before,
                                                const results::Results& after);

}  // namespace harness::gate
