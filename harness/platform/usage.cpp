#include "platform/usage.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <limits>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "base/control_group.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif

namespace harness::platform {
namespace {

rusage usage_of(int who) {
  rusage usage{};
  ::getrusage(who, &usage);
  return usage;
}

Seconds cpu_time_of(int who) {
  const rusage usage = usage_of(who);
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// Of this process, and of the children that it has waited for.
KernelCounts own_counts() {
  KernelCounts counts;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    const rusage usage = usage_of(who);
    counts.page_faults += static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt);
    counts.context_switches += static_cast<std::uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
  }
  return counts;
}

Bytes max_resident_of(int who) {
#ifdef __APPLE__
  constexpr std::uint64_t unit = 1;
#else
  constexpr std::uint64_t unit = 1024;
#endif
  return {static_cast<std::uint64_t>(usage_of(who).ru_maxrss) * unit};
}

}  // namespace

bool has_children() {
  siginfo_t info{};
  return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

int usable_cpus() {
  const std::size_t allowed = allowed_cpus().size();
  const auto cpus =
      static_cast<double>(allowed > 0 ? allowed : std::thread::hardware_concurrency());
  return static_cast<int>(
      std::max(1.0, std::min(cpus, std::ceil(base::cpu_quota().value_or(cpus)))));
}

#ifdef __linux__

namespace {

std::filesystem::path proc(pid_t pid) { return "/proc/" + std::to_string(pid); }

Seconds from_ticks(double ticks) {
  return Seconds(ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

// A numeric field of /proc/PID/stat, counted as in proc(5). The name before it may hold anything.
std::int64_t stat_field(const std::string& stat, std::size_t number) {
  const auto fields = base::split(stat.substr(stat.rfind(')') + 1), ' ');
  return number - 2 < fields.size() ? base::parse_int(fields[number - 2]).value_or(0) : 0;
}

struct Descendant {
  pid_t pid;
  Seconds reaped_time;  // of the children that it has waited for
};

std::vector<Descendant> descendants() {
  if (!has_children()) return {};

  std::multimap<std::int64_t, Descendant> children_of;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const auto pid = base::parse_int(entry.path().filename().string());
    if (!pid) continue;
    const std::string stat = base::read_file_or_empty(entry.path() / "stat");
    const auto ticks = static_cast<double>(stat_field(stat, 16) + stat_field(stat, 17));
    children_of.insert({stat_field(stat, 4), {static_cast<pid_t>(*pid), from_ticks(ticks)}});
  }
  std::vector<Descendant> found{{::getpid(), {}}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children_of.extract(found[i].pid)) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

// The number after `key` in a file such as /proc/meminfo, or 0.
std::uint64_t number_after(std::string_view key, const std::string& text) {
  const std::size_t at = text.find(key);
  return at == std::string::npos ? 0 : std::stoull(text.substr(at + key.size()));
}

// Not getrusage, whose figure starts from the size of the parent at the exec.
std::uint64_t peak_resident(pid_t pid) {
  return number_after("VmHWM:", base::read_file_or_empty(proc(pid) / "status")) * 1024;
}

}  // namespace

Seconds children_cpu_time() {
  Seconds total = cpu_time_of(RUSAGE_CHILDREN);
  for (const Descendant& process : descendants()) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process.pid, &clock) == 0) ::clock_gettime(clock, &used);
    total += process.reaped_time + std::chrono::seconds(used.tv_sec) +
             std::chrono::nanoseconds(used.tv_nsec);
  }
  return total;
}

KernelCounts kernel_counts() {
  KernelCounts counts = own_counts();
  for (const Descendant& process : descendants()) {
    // Minor and major faults: its own, and those of the children that it has waited for.
    const std::string stat = base::read_file_or_empty(proc(process.pid) / "stat");
    for (const std::size_t field : {10U, 11U, 12U, 13U})
      counts.page_faults += static_cast<std::uint64_t>(stat_field(stat, field));
    std::error_code gone;
    for (const auto& thread :
         std::filesystem::directory_iterator(proc(process.pid) / "task", gone)) {
      const std::string status = base::read_file_or_empty(thread.path() / "status");
      counts.context_switches += number_after("\nvoluntary_ctxt_switches:", status) +
                                 number_after("\nnonvoluntary_ctxt_switches:", status);
    }
  }
  return counts;
}

Bytes peak_memory() {
  Bytes running{peak_resident(::getpid())};
  for (const Descendant& process : descendants()) running.count += peak_resident(process.pid);
  return std::max(running, max_resident_of(RUSAGE_CHILDREN));
}

Bytes anonymous_memory() {
  const auto of = [](pid_t pid) {
    return number_after("RssAnon:", base::read_file_or_empty(proc(pid) / "status")) * 1024;
  };
  Bytes total{of(::getpid())};
  for (const Descendant& process : descendants()) total.count += of(process.pid);
  return total;
}

std::optional<Bytes> available_memory() {
  const std::uint64_t kib =
      number_after("MemAvailable:", base::read_file_or_empty("/proc/meminfo"));
  if (kib == 0) return std::nullopt;
  return Bytes{std::min<std::uint64_t>(kib * 1024, base::control_group_limit())};
}

std::optional<Seconds> others_cpu_time() {
  std::map<std::string, double> busy;  // by "cpu" for the sum, and by "cpu0" and so on
  std::istringstream lines(base::read_file_or_empty("/proc/stat"));
  for (std::string label; lines >> label && label.starts_with("cpu");) {
    // user, nice, system, idle, iowait, irq, softirq, steal
    for (const bool counts : {true, true, true, false, false, true, true, true}) {
      double ticks = 0;
      if (!(lines >> ticks)) return std::nullopt;
      if (counts) busy[label] += ticks;
    }
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  double on_ours = 0;
  for (const int cpu : allowed_cpus()) {
    // A container that shows only its own CPUs may number them anew.
    const auto found = busy.find("cpu" + std::to_string(cpu));
    on_ours = found == busy.end() ? busy["cpu"] : on_ours + found->second;
    if (found == busy.end()) break;
  }
  if (on_ours == 0) return std::nullopt;
  return from_ticks(on_ours) - cpu_time_of(RUSAGE_SELF) - children_cpu_time();
}

std::vector<int> allowed_cpus() {
  cpu_set_t set{};
  std::vector<int> cpus;
  if (::sched_getaffinity(0, sizeof set, &set) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_to(const std::vector<int>& cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  if (::sched_setaffinity(0, sizeof set, &set) != 0)
    base::throw_errno("can't pin the process to its CPUs");
}

bool descends_from(pid_t process, pid_t ancestor) {
  while (process > 0 && process != ancestor)
    process = static_cast<pid_t>(stat_field(base::read_file_or_empty(proc(process) / "stat"), 4));
  return process > 0;
}

void die_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGKILL); }

#else

Seconds children_cpu_time() { return cpu_time_of(RUSAGE_CHILDREN); }

KernelCounts kernel_counts() { return own_counts(); }

Bytes peak_memory() {
  return std::max(max_resident_of(RUSAGE_SELF), max_resident_of(RUSAGE_CHILDREN));
}

Bytes anonymous_memory() { return {}; }

std::optional<Bytes> available_memory() { return std::nullopt; }

std::optional<Seconds> others_cpu_time() { return std::nullopt; }

std::vector<int> allowed_cpus() { return {}; }

void pin_to(const std::vector<int>& /*cpus*/) {
  throw std::runtime_error("this system can't pin a process to CPUs");
}

bool descends_from(pid_t process, pid_t ancestor) { return process == ancestor; }

void die_with_parent() {}

#endif

}  // namespace harness::platform
