// Containers, systemd and Slurm limit memory and CPU time through Linux's control groups. These
// functions read this process's groups and those above them, in either version. `root` holds `proc`
// and `sys`.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>

namespace harness::base {

// The least limit on memory. With none, it is more than any machine has.
std::size_t control_group_limit(const std::filesystem::path& root = "/");

// The least quota, in CPUs.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

// By each group's folder: for how long its quota has held its threads back, summed over the CPUs.
using Throttling = std::map<std::filesystem::path, std::chrono::duration<double>>;
Throttling cpu_throttling(const std::filesystem::path& root = "/");

}  // namespace harness::base
