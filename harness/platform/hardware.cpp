#include "platform/hardware.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"
#include "platform/gpus.hpp"

namespace harness::platform {
namespace {

constexpr Seconds query_limit{10};

std::string cpu_model(const Guardian& guardian) {
  for (const std::string& line : base::split(base::read_file_or_empty("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name"))
      return std::string(base::trim(line.substr(line.find(':') + 1)));
  }
  const auto brand = capture({"sysctl", "-n", "machdep.cpu.brand_string"}, query_limit, guardian);
  return std::string(base::trim(brand.value_or("unknown CPU")));
}

}  // namespace

void describe_hardware(results::Machine& machine, const Guardian& guardian) {
  utsname system{};
  ::uname(&system);
  machine.host = system.nodename;
  machine.os = fmt::format("{} {}", system.sysname, system.release);
  machine.arch = system.machine;
  machine.cpu = cpu_model(guardian);
  machine.memory = {
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  machine.gpus = find_gpus(guardian);
}

}  // namespace harness::platform
