// Tells whether cases are what they were: for a journal, for Slurm's jobs, and between shards.
#pragma once

#include <map>
#include <string>

#include "suite/suite.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {

// The first 16 digits of the hash of its JSON.
std::string digest(const value::Value& value);

// Changes with anything that could change what the case's processes measure here. `conditions` is
// any text that must stay the same too.
std::string fingerprint(const suite::Case& spec, const std::filesystem::path& folder,
                        const supervisor::LaunchSettings& launch, const std::string& conditions);

// A digest for each kind of setting, by its name. They are of values as results show them, which
// hold no secret and don't depend on the checkout's folder.
std::map<std::string, std::string> portable_fingerprints(const suite::Suite& suite);

}  // namespace harness::experiment
