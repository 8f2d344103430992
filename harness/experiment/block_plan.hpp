// How long a pair's blocks are, and how many. Both sides get the same ones.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "protocol/messages.hpp"

namespace harness::experiment {

class BlockPlan {
 public:
  // `start_up` is what it took to have both processes set up and warm.
  BlockPlan(results::Count samples, Seconds max_time, Seconds start_up, std::uint64_t seed);

  // Each side's next block, or nothing at the end. `elapsed` is the time in blocks so far.
  std::optional<protocol::Request> next(std::optional<Seconds> sample_cost, Seconds elapsed);

 private:
  results::Count samples_;
  Seconds length_;
  std::mt19937_64 random_;
  std::uint64_t blocks_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace harness::experiment
