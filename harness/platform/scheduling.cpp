#include "platform/scheduling.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <ctime>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace harness::platform {

#ifdef __linux__

namespace {

Seconds read_clock(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

const cpu_set_t& remembered_cpus() {
  static const cpu_set_t cpus = [] {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
  }();
  return cpus;
}

bool has_had_children() {
  rusage finished{};
  ::getrusage(RUSAGE_CHILDREN, &finished);
  siginfo_t info{};
  return finished.ru_maxrss > 0 || ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

std::optional<int> current_cpu() {
  const int cpu = ::sched_getcpu();
  return cpu < 0 ? std::nullopt : std::optional(cpu);
}

void move_to(int cpu) {
  cpu_set_t allowed{};
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !CPU_ISSET(cpu, &allowed)) return;
  cpu_set_t only{};
  CPU_SET(cpu, &only);
  ::sched_setaffinity(0, sizeof only, &only);
  ::sched_setaffinity(0, sizeof allowed, &allowed);
}

void remember_cpus() {
  remembered_cpus();
  ::pthread_atfork(nullptr, nullptr, unpin_thread);
}

void unpin_thread() { ::sched_setaffinity(0, sizeof(cpu_set_t), &remembered_cpus()); }

Seconds thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

SoloWatch::Reading SoloWatch::read() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return {thread_cpu_time(), read_clock(CLOCK_PROCESS_CPUTIME_ID), usage.ru_nvcsw};
}

bool SoloWatch::ran_alone() const {
  const Reading end = read();
  return end.waits == start_.waits && !has_had_children() &&
         end.process - start_.process < 1.01 * (end.thread - start_.thread);
}

#else

std::optional<int> current_cpu() { return std::nullopt; }

void move_to(int /*cpu*/) {}

Seconds thread_cpu_time() { return {}; }

SoloWatch::Reading SoloWatch::read() { return {}; }

void remember_cpus() {}

void unpin_thread() {}

bool SoloWatch::ran_alone() const { return false; }

#endif

}  // namespace harness::platform
