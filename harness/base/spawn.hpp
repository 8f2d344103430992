// Starting another program, and waiting for it.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace harness::base {

enum class Isolation : std::uint8_t {
  // A session of its own, default signal handling, and /dev/null for the standard streams that
  // aren't given.
  session,
  // The same, but only a process group in this session, so that it can be given the terminal.
  process_group,
  // It inherits everything, as a command in a shell script does.
  none,
};

struct Launch {
  std::vector<std::string> command;        // found on PATH
  std::map<std::string, std::string> env;  // on top of this process's
  std::map<int, int> descriptors;          // from the child's numbers to this process's
  Isolation isolation = Isolation::session;
  std::vector<std::string> unset;  // it doesn't inherit a NAME=VALUE that starts with one of these
  std::string file;                // where the program is, to spare looking for it
};

struct Exit {
  int code = 0;
  int signal = 0;  // 0 unless one killed it

  [[nodiscard]] bool is_clean() const { return code == 0 && signal == 0; }
};

// Throws std::system_error if the program can't be started.
pid_t spawn(const Launch& launch);

// The same for Isolation::none, from a copy of this process. That is slower, but the program's peak
// memory then doesn't start from this process's.
pid_t spawn_by_fork(const Launch& launch);

// Throws std::system_error if the process isn't a child, or has been waited for already.
Exit wait_for_exit(pid_t child, rusage* used = nullptr);

}  // namespace harness::base
