// The `counters` rule: what the kernel and the CPU count during the timed samples.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/hardware_counter.hpp"
#include "platform/usage.hpp"
#include "worker/ledger.hpp"
#include "worker/sampler.hpp"

namespace harness::worker {

class SystemCounters final : public SampleMeter {
 public:
  // Make it before a plugin loads, or the CPU wouldn't count for the threads that it starts then.
  explicit SystemCounters(std::vector<std::string> names);

  void start() override;
  void end_sample(std::uint64_t iterations, bool has_reset) override;
  void stop();

  // Sets each counter, per iteration, and warns of those that the machine lacks.
  void report(Ledger& ledger) const;

 private:
  struct Hardware {
    platform::HardwareCounter counter;
    platform::HardwareCounter::Reading at_start, total;
  };

  std::vector<std::string> names_;
  std::map<std::string, Hardware> hardware_;
  std::map<std::string, std::string> refusals_;
  std::optional<platform::KernelCounts> at_start_;  // while it is counting
  platform::KernelCounts total_;
  std::uint64_t iterations_ = 0;
};

}  // namespace harness::worker
