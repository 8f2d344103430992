// Takes one sample of a body under a sync rule. This is the only place where the clock brackets it.
#pragma once

#include <harness/abi.h>

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

#include "results/outcome.hpp"
#include "results/rules.hpp"
#include "worker/arrivals.hpp"

namespace harness::worker {

using Clock = Seconds (*)();

// The time since the first call, so that a double keeps every nanosecond.
Seconds steady_clock();

// One of the body's functions failed. The plugin has usually said why already.
struct BodyFailed : std::exception {};

struct Sample {
  Seconds time{0};  // of all the iterations
  std::uint64_t iterations = 0;
  Seconds busy{0};                 // on the clock, until the device was idle again
  std::optional<Seconds> latency;  // under a rate: from its one call's arrival to its end
  std::optional<Seconds> on_cpu;   // the thread's time, if the sampler has a clock for it
  // What the body says that it used.
  std::optional<Seconds> reported_cpu, reported_on_cpu;

  [[nodiscard]] double per_iteration() const {
    return time.count() / static_cast<double>(iterations);
  }
};

// Hears where each sample begins and ends, and each step in it.
class SampleWatcher {
 public:
  virtual ~SampleWatcher() = default;
  virtual void begin_sample() = 0;
  virtual void begin_step() = 0;
  virtual void end() = 0;
};

// Counts something over samples. It is called just outside the clock's two readings.
class SampleMeter {
 public:
  virtual ~SampleMeter() = default;
  virtual void start() = 0;
  virtual void end_sample(std::uint64_t iterations, bool has_reset) = 0;
};

class Sampler {
 public:
  Sampler(const harness_body& body, results::Sync sync, Clock clock = steady_clock)
      : body_(body), sync_(sync), clock_(clock) {}

  // It is told of steps while the clock runs.
  void set_watcher(SampleWatcher* watcher) { watcher_ = watcher; }

  // Null for none.
  void set_meter(SampleMeter* meter) { meter_ = meter; }

  // Likewise. It is read just outside the clock's two readings.
  void set_cpu_clock(Clock clock) { cpu_clock_ = clock; }

  // Null for none. Each sample is then one call, which waits for its arrival.
  void set_arrivals(Arrivals* arrivals) { arrivals_ = arrivals; }

  // Whether prepare() does anything that a block's CPU time should leave out.
  [[nodiscard]] bool pauses() const {
    return has_reset() || prepares_calls() || arrivals_ != nullptr;
  }

  void set_has_gpu(bool has_gpu) { has_gpu_ = has_gpu; }

  // Whether a sample's calls queue work on a GPU, which is drained once, at the sample's end.
  [[nodiscard]] bool queues_on_gpu() const {
    return has_gpu_ && body_.sync != nullptr && sync_ == results::Sync::sample;
  }

  // The untimed part: the body's reset, then a drain, so that no earlier work is in flight.
  void prepare(std::uint64_t calls);

  // The timed part, which follows prepare().
  Sample time(std::uint64_t calls);

  // The untimed part after it.
  void conclude() const;
  [[nodiscard]] bool concludes() const { return body_.after_sample != nullptr; }

  Sample take(std::uint64_t calls) {
    prepare(calls);
    const Sample sample = time(calls);
    conclude();
    return sample;
  }

  // Called back from the body, which a team of threads may be running.
  void report_time(Seconds time, std::uint64_t iterations);
  void report_usage(const harness_usage& usage);

  // Called back from the body, as a range opens or closes.
  void drain_for_range();

  [[nodiscard]] Seconds now() const { return clock_(); }
  [[nodiscard]] bool has_reset() const { return body_.before_sample != nullptr; }
  [[nodiscard]] bool prepares_calls() const { return body_.before_calls != nullptr; }
  [[nodiscard]] Seconds wanted_length() const { return Seconds(body_.sample_seconds); }  // or 0
  [[nodiscard]] bool has_cycle() const { return body_.cycle != 0; }
  [[nodiscard]] std::uint64_t whole_cycles(std::uint64_t calls) const;  // rounds up
  [[nodiscard]] results::Timing timing() const;

  [[nodiscard]] std::uint64_t calls_made() const { return calls_made_; }
  [[nodiscard]] const std::optional<Bytes>& reported_peak() const { return reported_peak_; }

  // The first sample ever taken, warm-up or not.
  [[nodiscard]] const Sample& first() const { return first_; }

 private:
  void run(std::uint64_t calls);
  void drain();

  std::mutex reporting_;
  harness_body body_;
  results::Sync sync_;
  Clock clock_;
  SampleWatcher* watcher_ = nullptr;
  SampleMeter* meter_ = nullptr;
  Arrivals* arrivals_ = nullptr;
  Clock cpu_clock_ = nullptr;
  std::uint64_t calls_made_ = 0;
  std::optional<Seconds> reported_cpu_, reported_on_cpu_;
  std::optional<Bytes> reported_peak_;
  bool has_gpu_ = false;
  bool draining_ = false;
  bool is_reporting_ = false;
  std::optional<Sample> reported_;
  Sample first_;  // with no iterations until then
};

}  // namespace harness::worker
