// One case on one side, on its way through an experiment: what it needs next, and its result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "experiment/stopping.hpp"
#include "results/case.hpp"
#include "suite/suite.hpp"

namespace harness::experiment {

inline constexpr const char* unfinished_case =
    "the run was interrupted before this case finished; --resume continues it";

// A case's result before any process of it has run.
results::Case blank_case(const suite::Case& spec);

class Arm {
 public:
  enum class Next : std::uint8_t { measure, check, nothing };

  // `folder` is its suite's. Under `debug` its checkers need no process of their own.
  Arm(const suite::Case& spec, const std::filesystem::path& folder,
      std::vector<std::string> tracers = {}, bool debug = false);

  [[nodiscard]] const suite::Case& spec() const { return spec_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] Next next() const;
  [[nodiscard]] const StoppingRule& rule() const { return rule_; }
  [[nodiscard]] bool is_ok() const { return result_.status == results::Status::ok; }
  [[nodiscard]] protocol::Progress progress() const;
  [[nodiscard]] protocol::Plan ordinary_plan() const;

  // Of its ordinary processes so far. The first is unset if it can't make more calls than they did.
  [[nodiscard]] std::optional<Seconds> call_time() const { return call_time_; }
  [[nodiscard]] std::uint64_t timed_calls() const { return timed_calls_; }  // the most in one

  [[nodiscard]] const results::Case& so_far() const { return result_; }  // summarized by conclude()

  // An estimate, the checkers' process included.
  [[nodiscard]] std::uint64_t processes_left() const;

  // As its stopping rule says for that shortfall, or 0 if it can't be measured any more.
  [[nodiscard]] std::uint64_t measurements_for(double shortfall) const;

  // Until the next outcome, in place of what the precision of its own median calls for.
  void plan_measurements(std::uint64_t count) { measurements_left_ = count; }

  void add_measurement(results::Outcome outcome);
  void add_check(results::Outcome outcome);

  [[nodiscard]] results::Case summary() const;  // of the result so far

  // Summarizes the result in place, as skipped if it isn't finished. Call it once.
  results::Case& conclude();
  results::Case take_result() { return std::move(result_); }

  // Adds the findings of its budgets, and the warnings, to a summary. A case that is part of a
  // comparison needs no precise median of its own.
  void assess(results::Case& result, bool is_compared) const;

  std::vector<std::filesystem::path> own_files;     // that get new pages for each replicate
  std::function<void(std::uint32_t seed)> lay_out;  // its code, likewise, if it can

 private:
  const suite::Case& spec_;
  const std::filesystem::path& folder_;
  std::vector<std::string> tracers_;
  StoppingRule rule_;
  std::uint64_t measurements_left_;
  std::uint64_t iterations_ = 0;
  std::optional<Seconds> call_time_;
  std::uint64_t timed_calls_ = 0;
  bool has_ended_ = false;  // it times nothing, or has taken the last of its samples
  bool needs_check_;
  bool heard_compilations_ = false;
  std::vector<results::Compilation> late_compilations_;
  results::Case result_;
};

}  // namespace harness::experiment
