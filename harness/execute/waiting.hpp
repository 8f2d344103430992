// Waits for a job array, and says how it is going.
#pragma once

#include <cstdint>
#include <functional>

#include "execute/slurm.hpp"

namespace harness::execute {

// What the jobs' folder shows.
enum class Files : std::uint8_t {
  unchanged,
  changed,   // so Slurm is asked sooner than it would be
  complete,  // so it needn't be asked again
};

struct Waited {
  Jobs jobs;  // as each was last seen
  bool interrupted = false;
};

// An interrupt cancels the jobs, and it then waits for them to go. A second one throws Interrupted.
// `look_at_files` is called often.
Waited wait_for(const Slurm& slurm, const JobArray& array,
                const std::function<Files()>& look_at_files);

}  // namespace harness::execute
