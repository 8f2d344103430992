// Finding and signalling all the processes of a worker.
#pragma once

#include <sys/types.h>

#include <set>
#include <vector>

namespace harness::platform {

// Sends the signal to the process groups of these sessions' leaders and, on Linux, to the rest of
// the sessions: programs such as `timeout` make groups of their own. Returns the processes found.
std::vector<pid_t> signal_sessions(const std::set<pid_t>& leaders, int signal);

// Stops their processes, and the sessions that children of those have started, as torchrun's ranks
// do. Only Linux can list children. Returns all those sessions, but none that has ended.
std::set<pid_t> stop_sessions(std::set<pid_t> leaders);

// Kills all of those. They are stopped first, so that none acts on the death of another.
void kill_sessions(const std::set<pid_t>& leaders);

}  // namespace harness::platform
