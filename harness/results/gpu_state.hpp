// A GPU that a process used, and the state that it was in while that took its samples.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"
#include "results/units.hpp"

namespace harness::results {

// All but the id is from NVML, so other makers' GPUs have only that.
struct GpuState {
  std::string id;  // its UUID, or else the runtime's name for it
  std::optional<std::string> name;
  std::optional<double> clock_mhz, lowest_clock_mhz, max_clock_mhz;  // the first is the median
  std::optional<double> memory_clock_mhz;
  std::optional<double> watts, watts_limit;  // the first is the median
  std::optional<double> celsius;             // the highest
  std::optional<Bytes> peak_memory;          // of the process and its descendants
  std::optional<Bytes> peak_memory_of_all;   // of every process, and the driver
  std::optional<std::uint64_t> throttled_samples;
  std::vector<std::string> throttled_by;
  std::vector<std::string> other_processes;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("name", self.name);
    field("clock_mhz", self.clock_mhz);
    field("lowest_clock_mhz", self.lowest_clock_mhz);
    field("max_clock_mhz", self.max_clock_mhz);
    field("memory_clock_mhz", self.memory_clock_mhz);
    field("watts", self.watts);
    field("watts_limit", self.watts_limit);
    field("celsius", self.celsius);
    field("peak_memory", self.peak_memory);
    field("peak_memory_of_all", self.peak_memory_of_all);
    field("throttled_samples", self.throttled_samples);
    field("throttled_by", self.throttled_by);
    field("other_processes", self.other_processes);
  }
};

}  // namespace harness::results
