#include "gate/sequential.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace harness::gate {
namespace {

using results::Block;
using results::Verdict;

constexpr std::uint64_t first_look = 6;
constexpr double max_with_set_up = 3;  // times max_time
constexpr double max_pairs = 10'000;

// Where the ratio is likely to be, with no correction for other tests.
stats::Interval likely(const Sides& sides) {
  const results::Change change = estimate(sides, 0.9);
  // From a base of 0 there is no ratio, and any rise is beyond all thresholds.
  const double rise = change.after > change.before ? std::numeric_limits<double>::infinity() : 1;
  return change.ci.value_or(stats::Interval{rise, rise});
}

}  // namespace

double mean_of(std::span<const Block> blocks, std::span<const Block> others) {
  double total = 0;
  double samples = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    const bool can_correct = i < others.size() && others[i].own_mean;
    const Seconds mean = can_correct ? block.own_mean.value_or(block.mean) : block.mean;
    total += mean.count() * static_cast<double>(block.samples);
    samples += static_cast<double>(block.samples);
  }
  return total / samples;
}

void add_pair(Times& times, std::span<const Block> before, std::span<const Block> after) {
  std::vector<double> base, changed, ratios;
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    base.push_back(before[i].fastest.count());
    changed.push_back(after[i].fastest.count());
    if (base[i] > 0 && changed[i] > 0) ratios.push_back(std::log(changed[i] / base[i]));
  }
  const double typical = stats::median(base);
  times.typical.before.push_back(typical);
  times.typical.after.push_back(ratios.size() == base.size()
                                    ? typical * std::exp(stats::median(ratios))
                                    : stats::median(changed));
  times.mean.before.push_back(mean_of(before, after));
  times.mean.after.push_back(mean_of(after, before));
  times.typical.paired = times.mean.paired = true;
}

Looks::Looks(double tests, results::Count pairs, Seconds max_time)
    : tests_(tests), pairs_(pairs), max_time_(max_time) {}

Looks::Next Looks::after_pair(Seconds spent, Seconds with_set_up) {
  const auto count = static_cast<double>(++count_);
  spent_ += std::max(spent, with_set_up / max_with_set_up);
  const double fit = std::floor(std::min(max_pairs, max_time_ / spent_ * count));
  const double planned =
      std::max<double>(min_pairs, pairs_.fixed ? static_cast<double>(*pairs_.fixed) : fit);
  if (count_ == min_pairs && !pairs_.fixed) {
    for (std::uint64_t at = first_look; static_cast<double>(at) <= 0.8 * planned; at += at / 2)
      early_.push_back(at);
  }
  planned_ = static_cast<std::uint64_t>(planned);
  if (count >= planned) return Next::nothing;
  return std::ranges::count(early_, count_) > 0 ? Next::pair_unless_settled : Next::pair;
}

std::uint64_t Looks::pairs_left() const {
  // Most cases settle at the first look.
  const std::uint64_t expected = pairs_.fixed.value_or(count_ < first_look ? first_look : planned_);
  return expected - std::min(expected, count_);
}

double Looks::confidence() const {
  return confidence_for(tests_ * static_cast<double>(early_.size() + 1));
}

bool is_settled(const Times& times, double confidence, Ratio threshold) {
  const auto verdict = [&](const Sides& sides) {
    return judge(sides, confidence, threshold, results::Better::lower).verdict;
  };
  // A true change just under the threshold mustn't fail the gate on an early, lucky estimate.
  const auto is_clearly_slower = [&](const Sides& sides) {
    return verdict(sides) == Verdict::slower && likely(sides).low > 1 + threshold.fraction;
  };
  if (is_clearly_slower(times.typical) || is_clearly_slower(times.mean)) return true;
  const Verdict typical = verdict(times.typical);
  if (typical != Verdict::same && typical != Verdict::faster) return false;
  // The mean is far noisier, and is pursued only while it may hide a real slowdown.
  const stats::Interval mean = likely(times.mean);
  return (mean.low + mean.high) / 2 <= 1 + threshold.fraction &&
         mean.high <= 1 + (2 * threshold.fraction);
}

}  // namespace harness::gate
