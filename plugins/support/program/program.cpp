#include "program/program.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/files.hpp"

namespace harness::programs {
namespace {

std::uint64_t peak_of(const rusage& usage) {
#ifdef __APPLE__
  return static_cast<std::uint64_t>(usage.ru_maxrss);
#else
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
#endif
}

// The kernel starts a program's peak from the size of the process that it replaced. After a quick
// start that is the whole worker, and after a fork only the little that was copied.
Usage usage_of(const rusage& used, bool was_forked) {
  static const std::uint64_t floor = [] {
    rusage own{};
    ::getrusage(RUSAGE_SELF, &own);
    return 2 * peak_of(own);  // with room for the worker's samples
  }();
  Usage usage;
  if (was_forked || peak_of(used) > floor) usage.peak_memory = peak_of(used);
  if (used.ru_nvcsw <= 1) {  // its exit is one
    usage.busy_time = std::chrono::seconds(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      std::chrono::microseconds(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
  }
  return usage;
}

}  // namespace

Ended run_to_end(const base::Launch& launch, bool exact_peak,
                 const std::function<void()>& meanwhile) try {
  const pid_t child = exact_peak ? base::spawn_by_fork(launch) : base::spawn(launch);
  if (meanwhile) meanwhile();
  rusage used{};
  const base::Exit exit = base::wait_for_exit(child, &used);
  if (exit.signal != 0) {
    throw Error("the command was killed by signal " + std::to_string(exit.signal) + " (" +
                ::strsignal(exit.signal) + ")");
  }
  return {exit.code, usage_of(used, exact_peak)};
} catch (const std::system_error& error) {
  const bool looks_like_a_line = error.code() == std::errc::no_such_file_or_directory &&
                                 launch.command[0].find(' ') != std::string::npos;
  throw Error(error.what() + std::string(looks_like_a_line
                                             ? "; in a list, each argument is an item of its own"
                                             : ""));
}

Usage run(const Program& program, bool exact_peak) try {
  base::Launch launch{.command = program.words, .isolation = base::Isolation::none};
  for (const std::string& name : program.unset) launch.unset.push_back(name + '=');
  base::Descriptor file;
  if (!program.output.empty()) {
    file = base::open_file(program.output, O_WRONLY | O_TRUNC);
    launch.descriptors[STDOUT_FILENO] = file.number();
  }
  const base::Descriptor nowhere =
      program.is_quiet ? base::open_file("/dev/null", O_WRONLY) : base::Descriptor();
  if (program.is_quiet) launch.descriptors[STDERR_FILENO] = nowhere.number();
  const auto [status, usage] = run_to_end(launch, exact_peak);
  if (status != 0) throw Error("the command exited with status " + std::to_string(status));
  return usage;
} catch (const std::system_error& error) {
  throw Error(error.what());
}

}  // namespace harness::programs
