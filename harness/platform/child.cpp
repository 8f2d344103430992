#include "platform/child.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include "platform/sessions.hpp"

namespace harness::platform {

Child::Child(const base::Launch& launch, const Guardian& guardian) : guardian_(guardian) {
  if (launch.isolation == base::Isolation::process_group) terminal_.emplace();
  pid_ = base::spawn(launch);
  guard_only({pid_});
  if (terminal_) terminal_->give_to(pid_);
}

void Child::guard_only(std::set<pid_t> sessions) {
  for (const pid_t leader : sessions) {
    if (sessions_.erase(leader) == 0) guardian_.guard(leader);
  }
  for (const pid_t leader : sessions_) guardian_.release(leader);
  sessions_ = std::move(sessions);
}

void Child::freeze() {
  if (exit_) return;
  // A session that has ended is forgotten, since its id may be given to someone else.
  std::set<pid_t> sessions = stop_sessions(sessions_);
  sessions.insert(pid_);
  guard_only(std::move(sessions));
}

void Child::thaw() { signal_sessions(sessions_, SIGCONT); }

bool Child::has_exited() const {
  // Left as a zombie, it keeps the session's id from being reused before end() kills the session.
  siginfo_t info{};
  return exit_ ||
         ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

base::Exit Child::end() {
  if (exit_) return *exit_;
  kill_sessions(sessions_);
  guard_only({});
  exit_ = base::wait_for_exit(pid_);
  terminal_.reset();
  return *exit_;
}

Captured run_captured(base::Launch launch, bool with_errors, Seconds limit,
                      const Guardian& guardian) {
  base::Link pipe = base::make_pipe();
  launch.descriptors[STDOUT_FILENO] = pipe.far.number();
  if (with_errors) launch.descriptors[STDERR_FILENO] = pipe.far.number();
  Child child(launch, guardian);
  pipe.far.close();
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::string output;
  while (pipe.near.is_open() || !child.has_exited()) {
    if (std::chrono::steady_clock::now() > deadline) return {.text = output};
    pollfd waiting{.fd = pipe.near.number(), .events = POLLIN};
    if (::poll(&waiting, 1, 1) <= 0) continue;
    if (const auto more = base::read_some(pipe.near.number())) {
      output += *more;
    } else {
      pipe.near.close();
    }
  }
  return {child.end(), output};
}

std::optional<std::string> capture(const std::vector<std::string>& command, Seconds limit,
                                   const Guardian& guardian) try {
  const auto [exit, text] = run_captured({.command = command}, false, limit, guardian);
  return exit && exit->is_clean() ? std::optional(text) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
}

}  // namespace harness::platform
