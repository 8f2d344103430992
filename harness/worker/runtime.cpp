#include "worker/runtime.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <cstdio>
#include <exception>

#include "platform/usage.hpp"
#include "worker/jobs.hpp"
#include "worker/session.hpp"

namespace harness::worker {

int serve(const Runtime& runtime) try {
  if (::fcntl(protocol::worker_socket, F_GETFD) < 0) {
    std::fprintf(stderr,
                 "harness-worker is started by `harness`, on descriptor %d. A --wrap command must "
                 "leave that open.\n",
                 protocol::worker_socket);
    return 2;
  }
  platform::die_with_parent();
  session().runtime = runtime;
  ::pthread_atfork(nullptr, nullptr, [] {
    session().bus.reset_after_fork();
    session().ranges.reset_after_fork();
  });
  const auto task = protocol::decode_task(session().channel.receive().payload);
  session().channel.send(protocol::Tag::reply, perform(task));
  session().announce(protocol::Stage::exiting);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "harness-worker: %s\n", error.what());
  return 1;
}

}  // namespace harness::worker
