// One fresh process on each side, which take turns at short blocks of samples.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "gate/both.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {

// The quickest that a case's pairs have been so far. Noise keeps an automatic warm-up from
// settling, which would leave the fewest pairs where the most are needed.
struct Quickest {
  gate::Both<std::optional<Seconds>> warm_up;
  Seconds start_up = Seconds::max();
};

struct PairSettings {
  std::uint64_t index = 0;  // from 0
  results::Count samples;   // in each process
  Seconds max_time;         // for all of the case's pairs
  bool one_at_a_time = false;
};

struct Pair {
  // A side has none if the other one failed first.
  gate::Both<std::optional<results::Outcome>> outcomes;
  gate::Both<std::vector<results::Block>> blocks;
  Seconds spent{0};  // on warm-up and blocks

  [[nodiscard]] bool is_whole() const;
};

// Throws Interrupted.
Pair run_pair(const gate::Both<supervisor::CaseLaunch>& launches, const PairSettings& settings,
              Quickest& quickest);

}  // namespace harness::experiment
