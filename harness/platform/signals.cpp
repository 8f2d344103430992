#include "platform/signals.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/descriptor.hpp"

namespace harness::platform {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<unsigned> interrupts = 0;
std::atomic<int> wakeup_writer = -1;
std::atomic<int> exit_status = 0;  // of an ExitOnInterrupt

unsigned interrupts_taken = 0;
unsigned interrupts_held = 0;

void on_signal(int signal) {
  const int saved = errno;
  if (signal != SIGCHLD && exit_status != 0) ::_exit(exit_status);
  if (signal != SIGCHLD) ++interrupts;
  [[maybe_unused]] const ssize_t written = ::write(wakeup_writer, "", 1);
  errno = saved;
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
  ::sigaction(signal, &action, nullptr);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

int wakeup_descriptor() {
  static const base::Link wakeup = [] {
    base::Link pipe = base::make_pipe();
    base::set_nonblocking(pipe.near.number());
    base::set_nonblocking(pipe.far.number());
    wakeup_writer = pipe.far.number();
    handle(SIGCHLD, on_signal);
    return pipe;
  }();
  return wakeup.near.number();
}

void catch_signals() {
  wakeup_descriptor();
  handle(SIGINT, on_signal);
  handle(SIGTERM, on_signal);
  if (!is_ignored(SIGHUP)) handle(SIGHUP, on_signal);  // ignored under nohup
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
}

bool take_interrupt() {
  const unsigned count = interrupts;
  return count > interrupts_held && std::exchange(interrupts_taken, count) != count;
}

bool await_interrupt(std::chrono::duration<double> patience) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + patience;
  while (!take_interrupt()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd waiting{.fd = wakeup_descriptor(), .events = POLLIN};
    if (::poll(&waiting, 1, static_cast<int>(left.count())) > 0) base::read_some(waiting.fd);
  }
  return true;
}

ExitOnInterrupt::ExitOnInterrupt(int status) {
  exit_status = status;
  if (take_interrupt()) ::_exit(status);
}

ExitOnInterrupt::~ExitOnInterrupt() { exit_status = 0; }

HoldInterrupts::HoldInterrupts(unsigned count) : before_(interrupts_held) {
  interrupts_held = std::max(before_, count);
}

HoldInterrupts::~HoldInterrupts() { interrupts_held = before_; }

std::string describe_signal(int signal) {
  static constexpr auto known = std::to_array<std::pair<int, const char*>>({{SIGSEGV, "SIGSEGV"},
                                                                            {SIGABRT, "SIGABRT"},
                                                                            {SIGBUS, "SIGBUS"},
                                                                            {SIGFPE, "SIGFPE"},
                                                                            {SIGILL, "SIGILL"},
                                                                            {SIGTRAP, "SIGTRAP"},
                                                                            {SIGKILL, "SIGKILL"},
                                                                            {SIGTERM, "SIGTERM"},
                                                                            {SIGINT, "SIGINT"},
                                                                            {SIGHUP, "SIGHUP"},
                                                                            {SIGQUIT, "SIGQUIT"},
                                                                            {SIGPIPE, "SIGPIPE"},
                                                                            {SIGALRM, "SIGALRM"},
                                                                            {SIGSYS, "SIGSYS"},
                                                                            {SIGXCPU, "SIGXCPU"},
                                                                            {SIGXFSZ, "SIGXFSZ"},
                                                                            {SIGUSR1, "SIGUSR1"},
                                                                            {SIGUSR2, "SIGUSR2"}});
  std::string name = "signal " + std::to_string(signal);
  for (const auto& [number, symbol] : known) {
    if (number == signal) name = symbol;
  }
  return name + " (" + ::strsignal(signal) + ")";
}

}  // namespace harness::platform
