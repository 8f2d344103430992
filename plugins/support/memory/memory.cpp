#include "memory/memory.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/control_group.hpp"
#include "results/units.hpp"

namespace harness::memory {

std::size_t usable() {
  auto bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return std::min(bytes, base::control_group_limit());
}

void require(double bytes, const std::string& what, const std::string& way_out) {
  const auto most = static_cast<double>(usable());
  if (bytes <= most) return;
  throw Error(fmt::format("{} would take {}, and there is only {} of memory; {}", what,
                          results::format(bytes, "B"), results::format(most, "B"), way_out));
}

}  // namespace harness::memory
