// Times a loop on a CUDA device's timeline, where the host's loading overlaps with the GPU's work.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/Event.h>
#include <harness/plugin.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace torch_train {

// The first step after a pause overlaps with nothing, so a sample begins with one that isn't timed.
class OverlappedLoop {
 public:
  OverlappedLoop(harness::State& state, c10::Device device, int workers);

  // From the step. The wait counts only as far as the GPU waits too.
  void wait_for_data(const std::function<void()>& fetch);

  // One sample.
  void run(const std::function<void()>& step, std::uint64_t count);

  // In each timed sample, per step.
  [[nodiscard]] const std::vector<double>& waits() const { return waits_; }

 private:
  [[nodiscard]] c10::Event now() const;

  harness::State& state_;
  c10::Device device_;
  bool is_running_ = false;
  std::vector<c10::Event> fetches_;  // where each of the sample's began and ended
  std::vector<double> waits_;
};

}  // namespace torch_train
