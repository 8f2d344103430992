// Finds the GPUs that a benchmark uses, and reads their state between its samples.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/nvml.hpp"
#include "results/gpu_state.hpp"

namespace harness::worker {

// A GPU's clocks change over tens of milliseconds, so a reading just after a sample stands for it.
class GpuWatch {
 public:
  // Whatever descends from `supervisor` is the harness's own, such as the other side of a pair.
  explicit GpuWatch(pid_t supervisor) : supervisor_(supervisor) {}

  // Adds those on which this process has a CUDA context.
  void look_for_cuda();

  // Adds one that the benchmark names, and takes a reading of it.
  void add(const std::string& id);

  [[nodiscard]] bool has_any() const { return !gpus_.empty(); }
  [[nodiscard]] bool has_exclusive() const;  // which no second process can use

  // Around a block of timed samples. The first block drops the readings before it.
  void begin_block();
  void after_sample(bool is_last);

  // For samples that were recorded while add() was called: as large a share of them counts as
  // throttled as of the readings.
  void stand_for(std::uint64_t samples);

  [[nodiscard]] std::optional<std::vector<results::GpuState>> states() const;

 private:
  struct Gpu {
    std::optional<platform::nvml::Device> device;
    results::GpuState state;
    std::vector<double> clocks, watts;
    std::set<std::string> causes, others;
    std::set<std::string> last_causes;  // of throttling, at the last reading
    std::uint64_t readings = 0, throttled_readings = 0;
    std::optional<Seconds> details_read_at;
  };

  Gpu& find_or_add(const std::string& id);
  void read(Gpu& gpu, std::uint64_t samples) const;
  void read_details(Gpu& gpu, const platform::nvml::Device& device) const;

  pid_t supervisor_;
  std::map<std::string, Gpu> gpus_;
  bool is_timing_ = false;
  std::uint64_t unread_samples_ = 0;
  Seconds read_at_{0};
};

}  // namespace harness::worker
