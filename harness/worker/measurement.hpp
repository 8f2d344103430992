// What happens inside a benchmark's call of measure().
#pragma once

#include <harness/abi.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "results/outcome.hpp"
#include "results/rules.hpp"
#include "worker/sampler.hpp"
#include "worker/session.hpp"
#include "worker/warm_up.hpp"

namespace harness::worker {

class Measurement {
 public:
  // Set-up is timed from here. With `check_steps` the body is only stepped through, for checkers.
  // Otherwise the supervisor's requests say what to do.
  Measurement(Session& session, const results::Rules& rules, std::uint64_t processes_before,
              std::optional<std::uint64_t> check_steps);

  void measure(const harness_body& body);
  void report_time(Seconds time, std::uint64_t iterations);

  [[nodiscard]] results::Process& process() { return process_; }
  [[nodiscard]] results::Timing timing() const;
  [[nodiscard]] bool is_last() const { return is_last_; }

 private:
  void serve_requests();
  void step_through(std::uint64_t steps);
  void warm(std::optional<Seconds> patience);
  void sample();
  void take_share();
  protocol::BlockDone take_turn(const protocol::Request& request);
  results::Block run_block(std::uint64_t rewarm, std::uint64_t samples);
  void end_timing();
  void collect_ranges();
  [[nodiscard]] std::uint64_t samples_in_a_slice() const;

  Session& session_;
  const results::Rules& rules_;
  std::uint64_t processes_before_;
  std::optional<std::uint64_t> check_steps_;
  Seconds started_ = steady_clock();
  std::unique_ptr<Sampler> sampler_;  // from measure() on
  std::uint64_t total_samples_ = 0;
  bool is_last_ = false;
  WarmedUp warmed_;
  std::optional<std::uint64_t> compiled_in_warm_up_;
  std::uint64_t block_iterations_ = 0;
  Seconds block_cpu_{0};
  results::Process process_;
};

}  // namespace harness::worker
