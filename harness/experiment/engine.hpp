// Runs a suite's cases in rounds of one process each, so that drift lands on all of them alike.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "experiment/arm.hpp"
#include "experiment/forecast.hpp"
#include "experiment/journal.hpp"
#include "results/update.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::experiment {

struct RoundSettings {
  std::string wrap;
  bool debug = false;
  std::string conditions;  // a journal made under others isn't continued
  std::function<void(const results::Update&)> on_update;
  // A scheduler ends a job by signalling all its processes, and a worker may be the first to go. A
  // failure isn't the case's if an interrupt follows it this soon.
  Seconds grace{0};
};

class Rounds {
 public:
  Rounds(const suite::Suite& suite, const supervisor::Workers& workers, Journal& journal,
         RoundSettings settings);

  // Takes over the journal's processes, for the cases that haven't changed since. Returns how many.
  std::size_t resume();

  // Throws Interrupted.
  void run();

  // In the suite's order, finished or not.
  std::vector<results::Case> take_results();

 private:
  void run_process(std::size_t index);
  void add(Arm& run, results::Outcome outcome);
  void finish(std::size_t index);
  [[nodiscard]] std::string fingerprint(const suite::Case& spec) const;
  [[nodiscard]] results::Update update(results::UpdateKind kind, const Arm& run) const;

  const suite::Suite& suite_;
  const supervisor::Workers& workers_;
  Journal& journal_;
  RoundSettings settings_;
  std::vector<protocol::Call> tracers_;
  std::vector<Arm> runs_;
  std::vector<std::string> fingerprints_;
  std::vector<results::Case> results_;  // with no id until finished
  std::size_t finished_ = 0;
  Forecast forecast_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace harness::experiment
