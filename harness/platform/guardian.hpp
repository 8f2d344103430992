// Ends the workers' sessions when the supervisor goes, however it goes.
//
// A parent-death signal wouldn't do: it doesn't reach grandchildren, and only Linux has it. So a
// small process in a session of its own waits for its socket from the supervisor to close.
#pragma once

#include <sys/types.h>

#include "base/descriptor.hpp"

namespace harness::platform {

class Guardian {
 public:
  // Forks, so make it before any thread, and before opening files that it shouldn't keep open.
  Guardian();
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

  void guard(pid_t leader) const { tell(leader); }
  void release(pid_t leader) const { tell(-leader); }

 private:
  void tell(pid_t message) const;

  base::Descriptor socket_;
  pid_t pid_ = -1;
};

}  // namespace harness::platform
