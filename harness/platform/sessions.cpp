#include "platform/sessions.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <thread>

#include "base/files.hpp"

namespace harness::platform {

namespace fs = std::filesystem;

namespace {

// Their folders under /proc. None if the process has gone.
std::vector<fs::path> threads_of(pid_t pid) {
  std::vector<fs::path> threads;
  std::error_code gone;
  for (fs::directory_iterator thread("/proc/" + std::to_string(pid) + "/task", gone);
       thread != fs::directory_iterator(); thread.increment(gone)) {
    threads.push_back(thread->path());
  }
  return threads;
}

// The sessions that these processes and their children are in.
std::set<pid_t> sessions_with_children(const std::vector<pid_t>& processes) {
  std::set<pid_t> sessions;
  for (const pid_t pid : processes) {
    sessions.insert(::getsid(pid));
    for (const fs::path& thread : threads_of(pid)) {
      std::istringstream children(base::read_file_or_empty(thread / "children"));
      for (pid_t child = 0; children >> child;) sessions.insert(::getsid(child));
    }
  }
  // getsid() gives -1 for a process that has gone since. Sessions 0 and 1 are never a worker's, and
  // kill() would take their negatives for our own group and for everyone.
  std::erase_if(sessions, [](pid_t session) { return session <= 1; });
  return sessions;
}

// A thread obeys SIGSTOP only when it next leaves the kernel. The wait is bounded.
void await_stopped(const std::vector<pid_t>& processes) {
  using namespace std::chrono_literals;
  // A thread can stay in the kernel, as the parent of a stopped vfork child does.
  const auto deadline = std::chrono::steady_clock::now() + 250ms;
  const auto is_awake = [](const fs::path& thread) {
    const std::string stat = base::read_file_or_empty(thread / "stat");
    const std::size_t state = stat.rfind(") ");  // after the name, which may hold anything
    return state != std::string::npos && stat.find_first_of("RSD", state) == state + 2;
  };
  for (const pid_t pid : processes) {
    for (const fs::path& thread : threads_of(pid)) {
      while (is_awake(thread) && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(50us);
    }
  }
}

}  // namespace

std::vector<pid_t> signal_sessions(const std::set<pid_t>& leaders, int signal) {
  for (const pid_t leader : leaders) ::kill(-leader, signal);
  // Again until no one is new, since a process may fork just before the signal reaches it.
  std::set<pid_t> found = leaders;
  for (std::size_t known = 0; known != found.size();) {
    known = found.size();
    std::error_code no_proc;
    for (const auto& entry : fs::directory_iterator("/proc", no_proc)) {
      const auto pid =
          static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
      if (pid > 0 && leaders.contains(::getsid(pid)) && found.insert(pid).second)
        ::kill(pid, signal);
    }
  }
  std::erase_if(found, [&](pid_t pid) { return !leaders.contains(::getsid(pid)); });
  return {found.begin(), found.end()};
}

std::set<pid_t> stop_sessions(std::set<pid_t> leaders) {
  while (true) {
    const std::vector<pid_t> processes = signal_sessions(leaders, SIGSTOP);
    await_stopped(processes);
    std::set<pid_t> found = sessions_with_children(processes);
    if (std::ranges::includes(leaders, found)) return found;
    leaders = std::move(found);
  }
}

void kill_sessions(const std::set<pid_t>& leaders) {
  std::set<pid_t> all = stop_sessions(leaders);
  all.insert(leaders.begin(), leaders.end());
  signal_sessions(all, SIGKILL);
}

}  // namespace harness::platform
