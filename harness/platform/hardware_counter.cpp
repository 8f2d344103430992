#include "platform/hardware_counter.hpp"

#include <unistd.h>

#include <cerrno>
#include <map>
#include <stdexcept>
#include <system_error>

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#endif

namespace harness::platform {

HardwareCounter::HardwareCounter([[maybe_unused]] std::string_view name) {
#ifdef __linux__
  const std::map<std::string_view, std::uint64_t> events{
      {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
      {"cycles", PERF_COUNT_HW_CPU_CYCLES},
      {"cache_misses", PERF_COUNT_HW_CACHE_MISSES},
      {"branch_misses", PERF_COUNT_HW_BRANCH_MISSES}};
  perf_event_attr wanted{};
  wanted.type = PERF_TYPE_HARDWARE;
  wanted.size = sizeof wanted;
  wanted.config = events.at(name);
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wanted.inherit = 1;
  // Counting the kernel takes a privilege, and would count the harness's own system calls.
  wanted.exclude_kernel = 1;
  wanted.exclude_hv = 1;
  const long number = ::syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  const int error = errno;
  event_ = base::Descriptor(static_cast<int>(number));
  if (event_.is_open()) return;
  if (error == EACCES || error == EPERM) {
    throw std::runtime_error(
        "the system doesn't allow it; set kernel.perf_event_paranoid to 2 or less, and give a "
        "container CAP_PERFMON");
  }
  if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == ENOSYS)
    throw std::runtime_error(
        "this machine has no such hardware counter, as most virtual ones don't");
  throw std::system_error(error, std::generic_category(), "perf_event_open failed");
#else
  throw std::runtime_error("only Linux gives the hardware counters");
#endif
}

HardwareCounter::Reading HardwareCounter::read() const {
  Reading reading;
  if (::read(event_.number(), &reading, sizeof reading) < 0)
    base::throw_errno("can't read a hardware counter");
  return reading;
}

}  // namespace harness::platform
