// The rule for sides that are measured together: what a pair of processes says, when to look at
// the pairs so far, and when to stop.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gate/rows.hpp"
#include "results/rules.hpp"

namespace harness::gate {

inline constexpr std::uint64_t min_pairs = 5;

// The mean time of blocks that took turns with `others`. Other processes' time comes off a block
// only if it can come off its neighbour too.
double mean_of(std::span<const results::Block> blocks, std::span<const results::Block> others);

// Adds a pair of processes, whose blocks were taken in turn. Each needs at least one.
//
// Noise only ever adds time, so the typical time goes by each block's fastest sample, and its
// ratio is the median of those of neighbouring blocks.
void add_pair(Times& times, std::span<const results::Block> before,
              std::span<const results::Block> after);

// When a case's pairs are looked at. The looks are planned once, from how long the first pairs
// took, and each takes an equal part of the case's error rate.
class Looks {
 public:
  // `tests` is the number in the whole suite. A fixed number of pairs gets one look, at the end.
  Looks(double tests, results::Count pairs, Seconds max_time);

  enum class Next : std::uint8_t { pair, pair_unless_settled, nothing };
  Next after_pair(Seconds spent, Seconds with_set_up = {});

  [[nodiscard]] double confidence() const;
  [[nodiscard]] std::uint64_t pairs_left() const;  // an estimate

 private:
  double tests_;
  results::Count pairs_;
  Seconds max_time_;
  std::uint64_t count_ = 0;
  Seconds spent_{0};
  std::uint64_t planned_ = min_pairs;
  std::vector<std::uint64_t> early_;
};

// Whether more pairs are unlikely to change the verdict on time. Being stricter than the verdict
// costs time and never adds a false alarm.
bool is_settled(const Times& times, double confidence, Ratio threshold);

}  // namespace harness::gate
