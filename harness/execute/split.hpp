// A whole experiment to the record of one shard.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "results/shard.hpp"

namespace harness::execute {

struct Split {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  std::vector<std::string> together;  // patterns: the cases that match one share a shard
};

// Throws std::invalid_argument for a pattern that is bad or matches nothing.
results::Shard shard_of(const experiment::Outline& outline, const Split& split);

}  // namespace harness::execute
