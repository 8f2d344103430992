// What processes have used, and which CPUs they may use.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "results/units.hpp"

namespace harness::platform {

// The CPU time of this process's descendants. Those still running count on Linux only.
Seconds children_cpu_time();

struct KernelCounts {
  std::uint64_t page_faults = 0;
  std::uint64_t context_switches = 0;
};

// Of this process and its descendants, likewise.
KernelCounts kernel_counts();

bool has_children();

// Whether `process` is `ancestor` or one of its descendants. Only Linux can tell the second.
bool descends_from(pid_t process, pid_t ancestor);

// The peak resident memory of this process and its running descendants together, or that of its
// largest finished child if that is more.
Bytes peak_memory();

// What this process has allocated and touched, without the files that it maps. Only Linux can tell.
Bytes anonymous_memory();

// What new processes could have, within any limit of a container or job. Only Linux can tell.
std::optional<Bytes> available_memory();

// The time, in total so far, that all but this process and its descendants have had on the CPUs
// that it may use. Time stolen by a hypervisor counts. Only differences mean anything, and only
// Linux can tell.
std::optional<Seconds> others_cpu_time();

// Empty where threads can't be pinned.
std::vector<int> allowed_cpus();

// By the affinity mask and the control group's quota, rounded up.
int usable_cpus();

// Pins this thread, and so every thread and process that it starts later.
void pin_to(const std::vector<int>& cpus);

// Has the kernel kill this process when its parent dies, where it can.
void die_with_parent();

}  // namespace harness::platform
