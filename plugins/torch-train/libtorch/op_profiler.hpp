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

#include "op_watcher.hpp"

namespace torch_train {

// While it lives, it is the one OpWatcher.
class OpProfiler {
 public:
  // `drain` is called around every op, so that an asynchronous device's time falls on the right
  // one.
  explicit OpProfiler(std::function<void()> drain);

  void begin_phase(const char* name);
  void end_phase();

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

  void enter();
  void end(const at::RecordFunction& op);

  std::function<void()> drain_;
  std::mutex mutex_;
  std::string phase_;
  Clock::time_point phase_start_;
  Seconds in_ops_{0};  // of this phase
  std::map<std::pair<std::string, std::string>, Cost> by_op_and_phase_;
  OpWatcher watcher_;
};

}  // namespace torch_train
