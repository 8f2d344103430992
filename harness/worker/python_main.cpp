// python-worker.so: the same worker, as a library that the user's own Python loads and calls.
//
// That Python may have an older libstdc++ than the compiler's. So this library holds its own copy,
// and does without Google Benchmark, which comes as a shared library that needs the compiler's.
#include <ctime>

#include "platform/usage.hpp"
#include "worker/runtime.hpp"

namespace harness::worker {
namespace {

Seconds cpu_time_with_children() {
  timespec own{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  return std::chrono::seconds(own.tv_sec) + std::chrono::nanoseconds(own.tv_nsec) +
         platform::children_cpu_time();
}

Seconds run_plain_block(Sampler& sampler, std::uint64_t samples, std::uint64_t calls,
                        const OnSample& on_sample) {
  Seconds used = -cpu_time_with_children();
  const auto off_the_clock = [&](bool pauses, const auto& work) {
    if (pauses) used += cpu_time_with_children();
    work();
    if (pauses) used -= cpu_time_with_children();
  };
  for (std::uint64_t taken = 0; taken < samples; ++taken) {
    off_the_clock(sampler.pauses(), [&] { sampler.prepare(calls); });
    const Sample sample = sampler.time(calls);
    off_the_clock(sampler.concludes(), [&] { sampler.conclude(); });
    on_sample(sample);
  }
  return std::max(Seconds(0), used + cpu_time_with_children());
}

}  // namespace

// Returns the status for the process to exit with.
extern "C" HARNESS_EXPORT int harness_worker_main(CallPython call_python) {
  return serve({.run_block = run_plain_block, .call_python = call_python});
}

}  // namespace harness::worker
