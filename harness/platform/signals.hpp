// The supervisor's signals, turned into something that it can poll.
#pragma once

#include <chrono>
#include <limits>
#include <string>

namespace harness::platform {

// From here on SIGINT, SIGTERM and SIGHUP only set a flag, and SIGPIPE and SIGXFSZ are ignored.
void catch_signals();

// Readable after any of those, or after a child has exited. Whoever polls it also drains it.
int wakeup_descriptor();

// Whether an interrupt has come since the last call.
bool take_interrupt();

// The same, but it waits that long for one.
bool await_interrupt(std::chrono::duration<double> patience);

// While one lives, an interrupt ends the process at once with `status`. It is for work that has
// nothing to save and can't look at the flag, such as reading a pipe.
class ExitOnInterrupt {
 public:
  explicit ExitOnInterrupt(int status);
  ExitOnInterrupt(const ExitOnInterrupt&) = delete;
  ExitOnInterrupt& operator=(const ExitOnInterrupt&) = delete;
  ~ExitOnInterrupt();
};

// While one lives, the process's first `count` interrupts can't be taken. They can afterwards.
class HoldInterrupts {
 public:
  static constexpr unsigned all = std::numeric_limits<unsigned>::max();

  explicit HoldInterrupts(unsigned count);
  HoldInterrupts(const HoldInterrupts&) = delete;
  HoldInterrupts& operator=(const HoldInterrupts&) = delete;
  ~HoldInterrupts();

 private:
  unsigned before_;
};

// "SIGSEGV (Segmentation fault)".
std::string describe_signal(int signal);

}  // namespace harness::platform
