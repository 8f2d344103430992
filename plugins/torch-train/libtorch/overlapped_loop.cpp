#include "overlapped_loop.hpp"

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <algorithm>
#include <numeric>

namespace torch_train {
namespace {

double seconds_between(const c10::Event& earlier, const c10::Event& later) {
  later.synchronize();
  return earlier.elapsedTime(later) / 1e3;
}

}  // namespace

// A sample is whole rounds of the workers. With the untimed step they share no factor with 10, or
// what comes every 100 steps could always fall on that one, or never.
OverlappedLoop::OverlappedLoop(harness::State& state, c10::Device device, int workers)
    : state_(state), device_(device) {
  constexpr int fewest_steps = 4;
  const int round = std::max(1, workers);
  int steps = round;
  while (steps < fewest_steps || std::gcd(steps + 1, 10) > 1) steps += round;
  state.cycle(steps);
}

c10::Event OverlappedLoop::now() const {
  c10::Event event(device_.type(), c10::EventFlag::BACKEND_DEFAULT);  // which has timing
  event.record(c10::impl::getDeviceGuardImpl(device_.type())->getStream(device_));
  return event;
}

void OverlappedLoop::wait_for_data(const std::function<void()>& fetch) {
  if (!is_running_) return fetch();
  fetches_.push_back(now());
  fetch();
  fetches_.push_back(now());
}

void OverlappedLoop::run(const std::function<void()>& step, std::uint64_t count) {
  const harness::Stage stage = harness::position().stage;
  if (stage != harness::Stage::untimed) step();
  fetches_.clear();
  is_running_ = true;
  const c10::Event start = now();
  for (std::uint64_t i = 0; i < count; ++i) step();
  state_.report_time(harness::Seconds(seconds_between(start, now())));
  is_running_ = false;
  if (stage != harness::Stage::timed) return;
  double& waited = waits_.emplace_back(0);
  for (std::size_t i = 0; i < fetches_.size(); i += 2)
    waited += seconds_between(fetches_[i], fetches_[i + 1]) / static_cast<double>(count);
}

}  // namespace torch_train
