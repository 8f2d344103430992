// Lends this process's terminal to a child, as a shell does to a job.
#pragma once

#include <sys/types.h>

#include <csignal>

#include "base/descriptor.hpp"

namespace harness::platform {

// It does nothing if this process has no terminal, or is in the background.
class TerminalLoan {
 public:
  // Before the child starts. It inherits that Ctrl-Z is ignored, since no shell would see it stop.
  TerminalLoan();
  TerminalLoan(const TerminalLoan&) = delete;
  TerminalLoan& operator=(const TerminalLoan&) = delete;
  ~TerminalLoan();

  void give_to(pid_t group) const;

 private:
  base::Descriptor terminal_;
  void (*on_suspend_)(int) = std::signal(SIGTSTP, SIG_IGN);
  // A process in the background would be stopped for taking the terminal back.
  void (*on_background_write_)(int) = std::signal(SIGTTOU, SIG_IGN);
};

}  // namespace harness::platform
