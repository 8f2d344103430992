// One metric of one case, pair by pair, and how far its verdict has been confirmed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/verdict.hpp"

namespace harness::gate {

// The chance that identical code fails a suite's gate under `ab`.
inline constexpr double false_failure_rate = 0.001;

// The fewest pairs for a verdict, and the fewest fresh ones that confirm it.
inline constexpr std::size_t min_pairs = 5;

class Series {
 public:
  Series(std::string metric, Ratio threshold, results::Better better);

  void add(const results::PairFigures& pair, bool is_long);

  // From now on, short pairs serve only to confirm.
  void close() { counted_ = counted_.value_or(pairs_.size()); }

  [[nodiscard]] const std::string& metric() const { return metric_; }
  [[nodiscard]] Figures figures() const;

  // A change that hasn't been confirmed is `inconclusive`.
  [[nodiscard]] Judgement judgement(double confidence) const;

  // Adds the pairs to a row.
  void list_pairs(results::Compared& row) const;

  // Starts to confirm a change, if there is one that is clearly beyond the threshold, or any at all
  // at the last look.
  void look(double confidence, bool is_last);

  // After each pair. It ends once the change is confirmed, or the fresh pairs speak against it.
  // `tests` is the number in the whole suite.
  void follow_up(double confidence, double tests);

  // No more pairs can be had, so the change that it shows, if any, stands as it is.
  void waive_confirmation(double confidence);

  // Whose pairs are wanted, while a change is being confirmed.
  [[nodiscard]] std::optional<Basis> confirming() const;

  // Whether more short pairs are unlikely to change the verdict.
  [[nodiscard]] bool is_settled(double confidence) const;

  enum class LongRun : std::uint8_t {
    no_doubt,
    not_tried,
    may_be_worse,
    stands_out  // from what the short pairs show
  };
  [[nodiscard]] LongRun long_run() const;

 private:
  struct Suspicion {
    results::Verdict verdict;
    Basis basis;
    std::size_t pairs;  // that raised it
    bool is_last;
  };

  [[nodiscard]] Sides all_of(Basis basis) const;
  [[nodiscard]] bool is_rise(results::Verdict verdict) const;

  std::string metric_;
  Ratio threshold_;
  results::Better better_;
  std::vector<results::PairFigures> pairs_, long_pairs_;
  std::optional<std::size_t> counted_;
  std::optional<Suspicion> suspicion_;
  std::optional<results::Verdict> confirmed_;
  std::vector<Basis> given_up_;  // suspected at the last look, and not confirmed
};

}  // namespace harness::gate
