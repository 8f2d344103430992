// A whole suite, or two sides, to the record of one shard.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/ab.hpp"
#include "results/shard.hpp"
#include "suite/suite.hpp"

namespace harness::execute {

struct Split {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  std::vector<std::string> together;  // patterns: the cases that match one share a shard
};

// An analyzer is taken to compare the cases of its own plugin, so those share a shard. These throw
// std::invalid_argument for a pattern that is bad or matches nothing.
results::Shard shard_of(const suite::Suite& suite, bool strict, const Split& split);
results::Shard shard_of(const gate::Both<experiment::AbSide>& sides,
                        const experiment::AbSettings& settings, const Split& split);

// Leaves the shard's cases, and no analyzers.
void narrow(suite::Suite& suite, const results::Shard& shard);

}  // namespace harness::execute
