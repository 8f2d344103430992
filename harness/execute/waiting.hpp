// Waits for a job array, and says how it is going.
#pragma once

#include <functional>

#include "execute/slurm.hpp"

namespace harness::execute {

struct Waited {
  Jobs jobs;  // as each was last seen
  bool interrupted = false;
};

// An interrupt cancels the jobs, and it then waits for them to go. A second one throws Interrupted.
// `has_news` is asked often. When it says yes, Slurm is asked sooner than it would be.
Waited wait_for(const Slurm& slurm, const JobArray& array, const std::function<bool()>& has_news);

}  // namespace harness::execute
