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

  void measure(const harness_body& body);
  void report_time(Seconds time, std::uint64_t iterations);

  [[nodiscard]] results::Process& process() { return process_; }
  [[nodiscard]] std::vector<results::Compilation>& late_compilations() { return late_; }
  [[nodiscard]] results::Timing timing() const;
  [[nodiscard]] bool has_body() const { return sampler_ != nullptr; }
  [[nodiscard]] bool is_last() const { return is_last_; }

 private:
  void follow_exactly(const harness_body& body);
  void serve_requests();
  void step_through(std::uint64_t steps);
  void warm(std::optional<Seconds> patience);
  void sample();
  std::uint64_t claim_share();
  void sample_for(Seconds span);
  protocol::BlockDone take_turn(const protocol::Request& request);
  // Returns the time that other processes took from the timed samples, if that is known.
  std::optional<Seconds> run_block(std::uint64_t rewarm, std::uint64_t samples);
  void end_timing();
  void collect_ranges();
  [[nodiscard]] std::uint64_t samples_in_a_slice() const;

  Session& session_;
  results::Rules rules_;  // the suite's, until an exact body replaces some
  bool is_exact_ = false;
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
  results::Process process_;
};

}  // namespace harness::worker
