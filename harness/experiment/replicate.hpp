// One fresh process of each of several arms, which take turns at short blocks of samples.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "experiment/block_plan.hpp"
#include "experiment/journal.hpp"
#include "experiment/launcher.hpp"

namespace harness::experiment {

// What an arm's processes so far have shown.
struct Pace {
  std::optional<Seconds> warm_up;     // the quickest
  Seconds start_up = Seconds::max();  // likewise, with the set-up
  std::optional<Bytes> memory;
};

struct ReplicateSettings {
  // The arms are sides of one case. They get the same blocks, by the first one's rules, and the
  // same patience with their warm-ups.
  bool are_sides = false;
  bool one_at_a_time = false;
  // An arm that fails beside others is tried again alone, since they may have taken its memory or
  // its port.
  bool retries_alone = false;
  std::uint32_t code_layout = 0;  // a seed, which all the arms share
};

// A process that is to run.
struct Chosen {
  std::size_t arm = 0;
  protocol::Plan plan;
};

// Runs those of `arms` that are `chosen`. They start, take their blocks and end in orders drawn
// from `random`. Arms that wouldn't fit in memory beside the others wait until those have ended.
Replicate run_replicate(std::span<const Arm> arms, std::vector<Chosen> chosen,
                        const ReplicateSettings& settings, std::vector<Pace>& paces,
                        Launcher& launcher, Random& random);

}  // namespace harness::experiment
