// Child processes, each the leader of a session and process group that ends with it.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/spawn.hpp"
#include "platform/guardian.hpp"
#include "platform/terminal.hpp"
#include "results/units.hpp"

namespace harness::platform {

class Child {
 public:
  // A process group is lent the terminal until it ends. Throws std::system_error if the program
  // can't be started.
  Child(const base::Launch& launch, const Guardian& guardian);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { end(); }

  [[nodiscard]] bool has_exited() const;

  // Stops the session. Sessions that its processes have started are stopped too, and from then on
  // end with it.
  void freeze();
  void thaw();

  // Kills whatever is left of the session, and says how its leader ended.
  base::Exit end();

 private:
  void guard_only(std::set<pid_t> sessions);

  const Guardian& guardian_;
  std::optional<TerminalLoan> terminal_;
  pid_t pid_ = -1;
  std::set<pid_t> sessions_;
  std::optional<base::Exit> exit_;
};

struct Captured {
  std::optional<base::Exit> exit;  // nothing if it ran out of time
  std::string text;
};

// Runs a program for its standard output, and `with_errors` its standard error mixed in. Throws
// std::system_error if it can't be started.
Captured run_captured(base::Launch launch, bool with_errors, Seconds limit,
                      const Guardian& guardian);

// A program's standard output, or nothing if it is missing, fails or takes longer than `limit`.
std::optional<std::string> capture(const std::vector<std::string>& command, Seconds limit,
                                   const Guardian& guardian);

}  // namespace harness::platform
