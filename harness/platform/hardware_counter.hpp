// One of the CPU's own counters, through Linux's perf events.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/descriptor.hpp"

namespace harness::platform {

// It counts in user space, for this thread and for the threads and processes that start later.
class HardwareCounter {
 public:
  // `name` is instructions, cycles, cache_misses or branch_misses. Throws std::runtime_error, which
  // says why the machine can't count it.
  explicit HardwareCounter(std::string_view name);

  // In total so far. With more events than the CPU has counters, the kernel has them take turns.
  struct Reading {
    std::uint64_t count = 0;
    std::uint64_t time_wanted = 0;
    std::uint64_t time_counted = 0;
  };
  [[nodiscard]] Reading read() const;

 private:
  base::Descriptor event_;
};

}  // namespace harness::platform
