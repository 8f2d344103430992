#include "base/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace harness::base {
namespace {

namespace fs = std::filesystem;

// A container may have its own group mounted at the top, and then the rest of the path isn't there.
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is ID:CONTROLLERS:GROUP. Version 2 names no controller.
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), controller) == 0)
      continue;
    folders.push_back(root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller));
    for (const fs::path& part : fs::path(group).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

}  // namespace

// A file may be absent, or say "max".
std::size_t control_group_limit(const fs::path& root) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const fs::path& folder : group_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::size_t bytes = 0; std::ifstream(folder / name) >> bytes)
        least = std::min(least, bytes);
    }
  }
  return least;
}

// With no quota, version 2 says "max" and version 1 says -1.
std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    double quota = 0, period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) least = std::min(quota / period, least.value_or(quota / period));
  }
  return least;
}

Throttling cpu_throttling(const fs::path& root) {
  Throttling times;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    std::ifstream file(folder / "cpu.stat");
    std::string key;
    for (double number = 0; file >> key >> number;) {
      if (key == "throttled_usec")
        times[folder] = std::chrono::duration<double, std::micro>(number);
      if (key == "throttled_time") times[folder] = std::chrono::duration<double, std::nano>(number);
    }
  }
  return times;
}

}  // namespace harness::base
