// One case under `ab`: pairs of processes until its verdict is settled or its time is up.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "experiment/arm.hpp"
#include "experiment/replicate.hpp"
#include "gate/rows.hpp"

namespace harness::experiment {

struct PairingSettings {
  const gate::Policy& policy;
  double tests = 0;  // in the whole suite
  bool one_at_a_time = false;
  // Told of each pair before it starts, with the share of the case's time that has gone.
  std::function<void(std::uint64_t pair, double done)> on_progress;
};

// A case on one side, and what its first process came to.
struct Entrant {
  supervisor::CaseLaunch launch;
  results::Outcome first;
};

// A side that lacks the case is null. The base's rules say how many pairs and samples there are.
// Throws Interrupted.
std::vector<results::Compared> compare_live(const Entrant* base, const Entrant* changed,
                                            const PairingSettings& settings);

}  // namespace harness::experiment
