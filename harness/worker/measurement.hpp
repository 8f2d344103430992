// What happens inside a benchmark's call of measure().
#pragma once

#include <harness/abi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "results/outcome.hpp"
#include "results/rules.hpp"
#include "worker/gpu_watch.hpp"
#include "worker/memory_trace.hpp"
#include "worker/sampler.hpp"
#include "worker/session.hpp"
#include "worker/warm_up.hpp"

namespace harness::worker {

// The calls of the body that checkers watch, before anything is timed.
struct CheckedSteps {
  std::uint64_t count = 0;
  std::function<void()> afterwards;
};

class Measurement {
 public:
  // Set-up is timed from here. In a measuring job the supervisor's requests say what to do.
  Measurement(Session& session, const protocol::Task& task, std::optional<CheckedSteps> checked);

  void measure(harness_body body);
  void run_alone() { runs_alone_ = true; }
  void report_time(Seconds time, std::uint64_t iterations);
  void report_usage(const harness_usage& usage);

  [[nodiscard]] GpuWatch& gpus() { return gpus_; }
  [[nodiscard]] results::Process& process() { return process_; }
  [[nodiscard]] bool has_body() const { return sampler_ != nullptr; }

  // Adds what it knows besides the process's figures.
  void complete(results::Outcome& outcome);

 private:
  void follow_exactly(const harness_body& body);
  void prepare_for_load(harness_body& body);
  void serve_requests();
  void step_through(std::uint64_t steps);
  void warm(std::optional<Seconds> patience);
  void sample();
  std::uint64_t claim_share();
  void sample_for(Seconds span);
  void sample_long();
  void sample_under_load(const Arrivals& arrivals, std::uint64_t count,
                         const std::function<bool()>& has_seen_enough);
  void search_for_rate();
  [[nodiscard]] std::optional<std::uint64_t> wanted_samples() const;
  protocol::BlockDone take_turn(const protocol::Request& request);
  void describe_body(protocol::BlockDone& done);
  void begin_timed_samples();
  // Returns BlockDone's `on_cpu`.
  std::vector<double> run_block(std::uint64_t rewarm, std::uint64_t samples);
  void keep(const Sample& sample);
  void after_sample();
  void look_for_gpus();
  void end_timing();
  void collect_ranges();
  [[nodiscard]] std::uint64_t samples_in_a_slice() const;
  [[nodiscard]] std::uint64_t samples_for(std::uint64_t calls) const;
  [[nodiscard]] Bytes peak_memory() const;

  Session& session_;
  results::Rules rules_;  // the suite's, until an exact body replaces some
  protocol::Plan plan_;
  std::optional<results::TailBudget> tail_budget_;
  std::optional<Arrivals> arrivals_;   // under a rate
  std::vector<double> service_times_;  // likewise: of each sample, per iteration
  bool runs_alone_ = false;
  bool is_exact_ = false;
  bool is_recorded_ = false;
  bool body_repeats_ = false;
  std::uint64_t processes_before_;
  bool is_timed_;
  std::optional<CheckedSteps> checked_;
  Seconds started_ = steady_clock();
  std::unique_ptr<Sampler> sampler_;  // from measure() on
  std::uint64_t total_samples_ = 0;
  bool is_last_ = false;
  WarmedUp warmed_;
  std::optional<std::uint64_t> compiled_in_warm_up_;
  std::vector<results::Compilation> late_;
  std::uint64_t block_iterations_ = 0;
  Seconds block_cpu_{0};
  std::optional<Seconds> reported_cpu_;  // in its place
  std::uint64_t timed_calls_ = 0;
  Seconds call_time_ = Seconds::max();
  MemoryTrace memory_;
  GpuWatch gpus_;
  bool has_called_body_ = false;
  results::Process process_;
};

}  // namespace harness::worker
