#include "base/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace harness::base {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

// The file may be absent, or say "max".
std::size_t limit_in(const fs::path& file) {
  std::size_t bytes = 0;
  return std::ifstream(file) >> bytes ? bytes : unlimited;
}

// A container may have its own group mounted at the top, and then the rest of the path isn't there.
std::size_t least_limit(fs::path folder, const fs::path& group, const char* name) {
  std::size_t least = limit_in(folder / name);
  for (const fs::path& part : group.relative_path()) {
    folder /= part;
    least = std::min(least, limit_in(folder / name));
  }
  return least;
}

}  // namespace

std::size_t control_group_limit(const fs::path& root) {
  const fs::path mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  std::size_t least = unlimited;
  // A line is ID:CONTROLLERS:GROUP. Version 2 names no controller.
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) least = std::min(least, least_limit(mounts, group, "memory.max"));
    if (controllers == "memory")
      least = std::min(least, least_limit(mounts / "memory", group, "memory.limit_in_bytes"));
  }
  return least;
}

}  // namespace harness::base
