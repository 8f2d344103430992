// Where this thread runs, and how long it is kept from running. Only Linux can tell either.
#pragma once

#include <cstdint>
#include <optional>

#include "results/units.hpp"

namespace harness::platform {

std::optional<int> current_cpu();

// Moves this thread to a CPU, if it may use that one. It stays free to move again, and so do the
// threads and processes that it starts.
void move_to(int cpu);

// Notes the CPUs that this process may use. An OpenMP runtime that binds threads pins the main one,
// and all that it starts would share its CPU. So forked children get the noted CPUs back, and so
// does a thread that calls unpin_thread().
void remember_cpus();
void unpin_thread();

// This thread's CPU time so far.
Seconds thread_cpu_time();

// Tells whether, since its making, this thread's CPU time is all the time that its work needed.
class SoloWatch {
 public:
  // The thread must never have waited for anything, and no other thread or child of this process
  // may have worked beside it.
  [[nodiscard]] bool ran_alone() const;

 private:
  struct Reading {
    Seconds thread{0}, process{0};
    std::int64_t waits = 0;
  };
  static Reading read();

  Reading start_ = read();
};

}  // namespace harness::platform
