// How long an arm's blocks in one replicate are, and how many.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "protocol/messages.hpp"

namespace harness::experiment {

using Random = std::mt19937_64;

// With neither a number of samples nor a span, the arm goes on for the replicate's `length`.
struct Quota {
  std::optional<std::uint64_t> samples;
  std::optional<Seconds> span;
  Seconds length{0};
  Seconds rewarms_below = Seconds::max();   // a sample that costs more gets no untimed ones first
  Seconds samples_fit_in = Seconds::max();  // or else it takes fewer than `samples`
  // A long run, in place of all that. It is cut short once the replicate has lasted for `length`.
  std::uint64_t calls = 0;
  std::uint64_t from_call = 0;  // the calls before it, untimed if the warm-up made fewer
};

class BlockPlan {
 public:
  explicit BlockPlan(const Quota& quota) : quota_(quota) {}

  // The next block, or nothing at the end. `elapsed` is the time in all arms' blocks so far, and
  // `own` that in this arm's.
  std::optional<protocol::Request> next(std::optional<Seconds> sample_cost, Seconds elapsed,
                                        Seconds own, Random& random);

 private:
  Quota quota_;
  std::uint64_t blocks_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace harness::experiment
