#include "worker/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>
#include <utility>

namespace harness::worker {
namespace {

using results::Sync;

void check(harness_status status) {
  if (status != HARNESS_OK) throw BodyFailed();
}

}  // namespace

Seconds steady_clock() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::steady_clock::now() - origin;
}

void Sampler::prepare(std::uint64_t calls) {
  if (has_reset()) check(body_.before_sample(body_.user));
  if (prepares_calls()) check(body_.before_calls(body_.user, calls));
  drain();
  if (arrivals_ != nullptr) std::this_thread::sleep_for(arrivals_->arrive());
}

Sample Sampler::time(std::uint64_t calls) {
  reported_.reset();
  if (watcher_ != nullptr) watcher_->begin_sample();
  if (meter_ != nullptr) meter_->start();

  const Seconds cpu_start = cpu_clock_ == nullptr ? Seconds(0) : cpu_clock_();
  const Seconds start = clock_();
  run(calls);
  const Seconds elapsed = clock_() - start;

  Sample sample{.time = elapsed,
                .iterations = calls * std::max<std::uint64_t>(1, body_.iterations_per_call),
                .busy = elapsed,
                .reported_cpu = std::exchange(reported_cpu_, std::nullopt),
                .reported_on_cpu = std::exchange(reported_on_cpu_, std::nullopt)};
  if (cpu_clock_ != nullptr) sample.on_cpu = cpu_clock_() - cpu_start;
  calls_made_ += calls;
  if (sync_ == Sync::none && body_.sync != nullptr) {
    // Off the clock. Otherwise the queue would fill, and enqueueing would wait for the device.
    drain();
    sample.busy = clock_() - start;
  }
  if (reported_) {
    sample.time = reported_->time;
    if (reported_->iterations > 0) sample.iterations = reported_->iterations;
  }
  if (arrivals_ != nullptr) sample.latency = arrivals_->serve(sample.time);
  if (meter_ != nullptr)
    meter_->end_sample(sample.iterations, has_reset() || prepares_calls() || concludes());
  if (watcher_ != nullptr) watcher_->end();
  if (first_.iterations == 0) {
    first_ = sample;
    is_reporting_ = reported_.has_value();
  } else if (is_reporting_ != reported_.has_value()) {
    throw std::runtime_error("the body reported its own time for some samples but not for others");
  }
  return sample;
}

void Sampler::conclude() const {
  if (concludes()) check(body_.after_sample(body_.user));
}

void Sampler::run(std::uint64_t calls) {
  constexpr std::uint64_t max_steps = 100;  // more would be calls too short to mark
  const bool marks_steps = watcher_ != nullptr && calls <= max_steps;
  const bool sync_each = sync_ == Sync::iteration && body_.sync != nullptr;
  if (marks_steps || sync_each) {
    for (std::uint64_t call = 0; call < calls; ++call) {
      if (marks_steps) watcher_->begin_step();
      check(body_.run(body_.user, 1));
      if (sync_each) drain();
      if (marks_steps) watcher_->end();
    }
  } else {
    check(body_.run(body_.user, calls));
  }
  if (sync_ == Sync::sample) drain();
}

void Sampler::report_time(Seconds time, std::uint64_t iterations) {
  if (!std::isfinite(time.count()) || time.count() < 0) {
    throw std::runtime_error("a reported time must be finite and not negative");
  }
  const std::scoped_lock lock(reporting_);
  if (!reported_) reported_.emplace();
  reported_->time += time;
  reported_->iterations += iterations;
}

void Sampler::report_usage(const harness_usage& usage) {
  const std::scoped_lock lock(reporting_);
  const auto is_known = [](double number) { return std::isfinite(number) && number >= 0; };
  const auto add = [&](std::optional<Seconds>& total, double seconds) {
    if (is_known(seconds)) total = total.value_or(Seconds(0)) + Seconds(seconds);
  };
  add(reported_cpu_, usage.cpu_seconds);
  add(reported_on_cpu_, usage.busy_seconds);
  if (is_known(usage.peak_bytes)) {
    const Bytes peak{static_cast<std::uint64_t>(usage.peak_bytes)};
    reported_peak_ = std::max(peak, reported_peak_.value_or(peak));
  }
}

void Sampler::drain_for_range() {
  if (sync_ != Sync::none && !draining_) drain();
}

std::uint64_t Sampler::whole_cycles(std::uint64_t calls) const {
  return body_.cycle == 0 ? calls : (((calls - 1) / body_.cycle) + 1) * body_.cycle;
}

results::Timing Sampler::timing() const {
  if (is_reporting_) return results::Timing::reported;
  return sync_ == Sync::none ? results::Timing::enqueue : results::Timing::wall;
}

void Sampler::drain() {
  if (body_.sync == nullptr) return;
  draining_ = true;
  const harness_status status = body_.sync(body_.user);
  draining_ = false;
  check(status);
}

}  // namespace harness::worker
