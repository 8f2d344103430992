// Each op's own time, with the phase and module that called it.
#pragma once

#include <harness/plugin.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "gpu_trace.hpp"
#include "op_watcher.hpp"

namespace torch_train {

// While it lives, it is the one OpWatcher.
class OpProfiler {
 public:
  // `drain` is called around every op, so that an asynchronous device's time falls on the right
  // one. That suits only a device whose own timestamps can't be had.
  explicit OpProfiler(std::function<void()> drain);

  void begin_phase(const char* name);
  void end_phase();

  // Replaces the host's times by those of each op's kernels, in a trace of the very same steps.
  // Returns the facts' `gpu_use.syncs`, for one of so many steps.
  std::vector<harness::Fields> use_trace(const GpuTrace& trace, int steps);

  // As the facts' `ops`, for one of so many steps.
  [[nodiscard]] std::vector<harness::Fields> costs(int steps) const;

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = harness::Seconds;

  struct Cost {
    Seconds time{0};
    std::uint64_t calls = 0;
    std::map<std::pair<std::string, std::string>, Seconds> by_module_and_shapes;
  };

  struct Place {
    std::string phase, module, shapes;
  };

  void enter();
  void begin(const at::RecordFunction& op, const OpPlace& place);
  void add(const std::string& op, const Place& place, Seconds time);
  void end(const at::RecordFunction& op);

  std::function<void()> drain_;
  std::mutex mutex_;
  std::string phase_;
  Clock::time_point phase_start_;
  Seconds in_ops_{0};  // of this phase
  std::map<std::pair<std::string, std::string>, Cost> by_op_and_phase_;
  std::map<std::string, std::vector<Place>> places_;  // of each op's calls, in the order made
  OpWatcher watcher_;
};

}  // namespace torch_train
