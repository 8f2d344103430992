#include "orphans.hpp"

#include <sys/wait.h>

#include <chrono>
#include <thread>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace harness::command {
namespace {

void adopt_orphans([[maybe_unused]] bool adopts) {
#ifdef __linux__
  ::prctl(PR_SET_CHILD_SUBREAPER, adopts ? 1 : 0);
#endif
}

}  // namespace

OrphanWatch::OrphanWatch() { adopt_orphans(true); }
OrphanWatch::~OrphanWatch() { adopt_orphans(false); }

// One that is about to exit, as the other end of a shell's <(...) is, gets 5 ms to do so.
bool has_live_orphans() {
  for (int look = 0; look < 50; ++look) {
    pid_t ended = 1;
    while (ended > 0) ended = ::waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

}  // namespace harness::command
