// Containers, systemd and Slurm limit memory through Linux's control groups.
#pragma once

#include <cstddef>
#include <filesystem>

namespace harness::base {

// The least limit on this process's groups and those above them, in either version of control
// groups. With none, it is more than any machine has. `root` holds `proc` and `sys`.
std::size_t control_group_limit(const std::filesystem::path& root = "/");

}  // namespace harness::base
