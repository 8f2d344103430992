// One case on its way through a run: what it needs next, and what it has come to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/stopping.hpp"
#include "results/case.hpp"
#include "suite/suite.hpp"

namespace harness::experiment {

inline constexpr const char* unfinished_case =
    "the run was interrupted before this case finished; --resume continues it";

class Arm {
 public:
  enum class Next : std::uint8_t { measure, check, nothing };

  // Under `debug` its checkers need no process of their own.
  Arm(const suite::Case& spec, std::vector<std::string> tracers, bool debug = false);

  [[nodiscard]] const suite::Case& spec() const { return spec_; }
  [[nodiscard]] Next next() const;
  [[nodiscard]] std::uint64_t processes_done() const { return rule_.processes(); }
  [[nodiscard]] protocol::Progress progress() const;

  // An estimate, the checkers' process included.
  [[nodiscard]] std::uint64_t processes_left() const;
  [[nodiscard]] Seconds elapsed() const { return rule_.elapsed(); }

  // The outcome of the process that next() asked for.
  void add(results::Outcome outcome);

  // For measuring processes that someone else schedules, whatever the stopping rule says.
  void add_measurement(results::Outcome outcome);
  void stop_measuring() { measurements_left_ = 0; }
  [[nodiscard]] results::Case so_far() const { return assessed(result_); }

  // Gives the result away. A case that isn't finished is skipped, and keeps its processes.
  results::Case finish();

 private:
  [[nodiscard]] results::Case assessed(results::Case result) const;

  const suite::Case& spec_;
  std::vector<std::string> tracers_;
  StoppingRule rule_;
  std::uint64_t measurements_left_;
  std::uint64_t iterations_ = 0;
  bool needs_check_;
  std::vector<results::Compilation> late_compilations_;
  bool heard_compilations_ = false;
  results::Case result_;
};

}  // namespace harness::experiment
