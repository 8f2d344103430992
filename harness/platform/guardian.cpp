#include "platform/guardian.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "platform/sessions.hpp"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace harness::platform {
namespace {

[[noreturn]] void guard_sessions(int socket) {
  ::setsid();
#ifdef __linux__
  ::prctl(PR_SET_NAME, "guardian");  // out of reach of `killall -9 harness`
#endif
  sigset_t all;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(standard);

  std::set<pid_t> leaders;
  pid_t message = 0;
  while (::recv(socket, &message, sizeof message, MSG_WAITALL) == sizeof message) {
    if (message > 0) {
      leaders.insert(message);
    } else {
      leaders.erase(-message);
    }
  }
  kill_sessions(leaders);
  ::_exit(0);
}

}  // namespace

Guardian::Guardian() {
  base::Link link = base::make_socket_pair();
  pid_ = ::fork();
  if (pid_ < 0) base::throw_errno("can't start the guardian process");
  if (pid_ == 0) {
    link.near.close();
    guard_sessions(link.far.number());
  }
  socket_ = std::move(link.near);
}

Guardian::~Guardian() {
  socket_.close();
  ::waitpid(pid_, nullptr, 0);
}

void Guardian::tell(pid_t message) const {
  base::send_some(socket_.number(), {reinterpret_cast<const char*>(&message), sizeof message});
}

}  // namespace harness::platform
