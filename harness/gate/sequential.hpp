// The stopping rule of `ab`: what kind of pair a case needs next, when to look at its pairs, and
// when to stop.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gate/series.hpp"
#include "results/rules.hpp"

namespace harness::gate {

// What an undecided case gets, all told, unless its suite gives a `max_time`.
inline constexpr Seconds default_case_time{60};

struct Pair {
  std::map<std::string, results::PairFigures> figures;  // by metric
  bool is_long = false;
  bool can_run_long = false;
  Seconds spent{0};    // on warm-ups and blocks
  Seconds elapsed{0};  // in all
};

class PairRule {
 public:
  enum class Next : std::uint8_t { pair, long_pair, nothing };

  // `tests` is the number in the whole suite. Of the rules, `processes` and `max_time` count.
  PairRule(std::vector<Series> series, const results::Rules& rules, double tests);

  void add(const Pair& pair);

  // It has no more time, but still confirms a change and tries a long run.
  void cut_short();

  // It can have no more pairs at all.
  void end();

  [[nodiscard]] Next next() const { return next_; }
  [[nodiscard]] bool is_confirming() const;
  [[nodiscard]] std::uint64_t pairs() const { return count_; }  // the short ones
  [[nodiscard]] std::uint64_t pairs_left() const;               // an estimate
  [[nodiscard]] Seconds spent() const { return spent_ + long_spent_; }

  // The looks are planned once, from how long the first pairs took, and each takes an equal part of
  // the case's error rate.
  [[nodiscard]] double confidence() const;

  // That an interval at that level has, whichever look was the last.
  [[nodiscard]] double confidence_wherever_it_stops() const { return confidence_for(tests_); }

  [[nodiscard]] const Series* find(const std::string& metric) const;

  // How to get so many pairs.
  [[nodiscard]] std::string advice(std::optional<double> pairs) const;

 private:
  void plan_looks();
  [[nodiscard]] double pairs_that_fit() const;
  [[nodiscard]] bool has_pairs_left() const;
  [[nodiscard]] bool has_time_for_long_pair() const;
  [[nodiscard]] bool wants_long_pair(bool wants_pair) const;
  Next look();

  std::vector<Series> series_;
  double tests_;
  std::optional<std::uint64_t> fixed_;
  bool has_own_time_;
  Seconds max_time_;
  bool is_cut_short_ = false;
  bool can_run_long_ = false;
  std::uint64_t count_ = 0, long_count_ = 0;
  Seconds spent_{0}, long_spent_{0};
  std::vector<std::uint64_t> looks_;  // before the last
  Next next_ = Next::pair;
};

}  // namespace harness::gate
