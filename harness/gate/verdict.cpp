#include "gate/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "stats/difference.hpp"

namespace harness::gate {
namespace {

using results::Verdict;

struct Shift {
  double base = 0;
  double by = 0;
  std::optional<stats::Interval> ci;
};

Shift shift_of(const Sides& sides, double confidence) {
  if (!sides.paired) {
    const double base = stats::mean(sides.before);
    return {base, stats::mean(sides.after) - base,
            stats::difference_interval(sides.before, sides.after, confidence)};
  }
  std::vector<double> differences(sides.before.size());
  std::ranges::transform(sides.after, sides.before, differences.begin(), std::minus{});
  return {stats::trimmed_mean(sides.before), stats::trimmed_mean(differences),
          stats::trimmed_interval(differences, confidence)};
}

bool all_positive(const std::vector<double>& values) { return std::ranges::min(values) > 0; }

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return values;
}

// An interval narrows with the square root of the count, until it has `room`.
std::string how_to_settle(const Sides& sides, const stats::Interval& ci, double room) {
  constexpr double most_worth_asking = 500;
  const auto count = static_cast<double>(std::min(sides.before.size(), sides.after.size()));
  const double needed = std::max(count + 1, std::ceil(count * std::pow(ci.half_width() / room, 2)));
  if (needed > most_worth_asking)
    return "it would take a quieter machine, or another threshold, to settle it";
  if (!sides.paired)
    return fmt::format("up to {:.0f} processes on each side would settle it", needed);
  return fmt::format(
      "up to {0:.0f} pairs would settle it: raise max_time, or give --measure processes={0:.0f}",
      needed);
}

}  // namespace

results::Change estimate(const Sides& sides, double confidence) {
  if (all_positive(sides.before) && all_positive(sides.after)) {
    auto [base, by, ci] =
        shift_of({logarithms(sides.before), logarithms(sides.after), sides.paired}, confidence);
    constexpr double largest = 700;  // exp overflows soon after, and JSON has no infinity
    if (ci) ci = {std::exp(ci->low), std::exp(std::min(ci->high, largest))};
    return {std::exp(base), std::exp(base + by), std::exp(by), ci};
  }
  auto [base, by, ci] = shift_of(sides, confidence);
  if (base <= 0) return {base, base + by};
  if (ci) ci = {1 + (ci->low / base), 1 + (ci->high / base)};
  return {base, base + by, 1 + (by / base), ci};
}

Judgement judge(const Sides& sides, double confidence, Ratio threshold, results::Better better) {
  const Shift shift = shift_of(sides, confidence);
  if (!shift.ci) {
    return {Verdict::inconclusive,
            "one process gives no interval; measure at least five on each side"};
  }
  // With no ratio, the threshold is a share of the base's size, which may be 0.
  const results::Change change = estimate(sides, confidence);
  const double by = change.ratio ? *change.ratio - 1 : shift.by;
  const stats::Interval moved =
      change.ci ? stats::Interval{change.ci->low - 1, change.ci->high - 1} : *shift.ci;
  const double allowed = threshold.fraction * (change.ci ? 1 : std::abs(shift.base));
  const double to_clear = sides.paired ? 0 : allowed;

  const bool rose = by > allowed && moved.low > to_clear;
  if (rose || (by < -allowed && moved.high < -to_clear)) {
    return {rose == (better == results::Better::higher) ? Verdict::faster : Verdict::slower};
  }
  if (moved.low >= -allowed && moved.high <= allowed) return {Verdict::same};
  const bool is_beyond = std::abs(by) > allowed;
  return {
      Verdict::inconclusive,
      fmt::format("the interval {} the threshold of {}; {}",
                  sides.paired && is_beyond ? "includes no change, though the estimate is beyond"
                                            : "crosses",
                  results::format(threshold),
                  how_to_settle(sides, moved,
                                is_beyond ? std::abs(by) - to_clear : allowed - std::abs(by)))};
}

}  // namespace harness::gate
