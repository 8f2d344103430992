#include "gate/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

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

// Drift between two runs, or one process's luck, seldom reaches this factor.
constexpr double beyond_all_noise = 2.5;

// The verdict on stored runs with too few processes for a useful interval.
std::optional<Judgement> if_far_apart(const Sides& sides, const Standard& standard) {
  if (sides.paired || !all_positive(sides.before) || !all_positive(sides.after))
    return std::nullopt;
  const auto [least_before, most_before] = std::ranges::minmax(sides.before);
  const auto [least_after, most_after] = std::ranges::minmax(sides.after);
  const double factor = beyond_all_noise * (1 + standard.threshold.fraction);
  const bool rose = least_after >= factor * most_before;
  if (!rose && least_before < factor * most_after) return std::nullopt;
  return {
      {rose == (standard.better == results::Better::higher) ? Verdict::faster : Verdict::slower,
       fmt::format("there are too few processes for a close interval, but each differs from all "
                   "the other side's by more than {} times, which noise seldom does",
                   beyond_all_noise)}};
}

// `moved` is the interval of the change, and `allowed` the threshold, on one scale.
double values_needed(const Sides& sides, double confidence, const stats::Interval& moved,
                     double allowed) {
  constexpr std::size_t most_worth_asking = 10'000;
  const auto margin = [&](std::size_t count) {
    return stats::t_margin((sides.paired ? stats::kept_count(count) : count) - 1, confidence);
  };
  const std::size_t count = std::min(sides.before.size(), sides.after.size());
  const double error = moved.half_width() / margin(count);
  const double size = std::abs(moved.low + moved.high) / 2;
  // Unless the estimate stands out from its error, the likeliest truth is that nothing changed.
  const bool is_real = size > 2 * error;
  double room = allowed;
  if (is_real) room = size > allowed && sides.paired ? size - error : std::abs(size - allowed);
  // The next estimate will be off too: by less than so many errors, four times in five.
  const double luck = is_real ? 0.84 : 1.28;
  const double deviation = error * std::sqrt(static_cast<double>(count));
  const double at_least = std::pow((margin(most_worth_asking) + luck) * deviation / room, 2);
  if (!(at_least <= most_worth_asking)) return std::numeric_limits<double>::infinity();
  for (std::size_t more = std::max(count + 1, static_cast<std::size_t>(at_least));
       more <= most_worth_asking; more += 1 + (more / 16)) {
    if ((margin(more) + luck) * deviation <= room * std::sqrt(static_cast<double>(more)))
      return static_cast<double>(more);
  }
  return std::numeric_limits<double>::infinity();
}

std::string excess_text(const Sides& sides, Basis basis, bool is_time) {
  const auto ratio = estimate(sides, 0.5).ratio;
  return fmt::format("{}{} is {}higher", basis == Basis::long_run ? "in a long run, " : "",
                     is_time ? "the mean" : "it",
                     ratio ? results::format(Ratio{*ratio - 1}) + ' ' : "");
}

}  // namespace

double confidence_for(double tests) { return 1 - (2 * interval_error_rate / std::max(1.0, tests)); }

const Sides& Figures::of(Basis basis) const {
  if (basis == Basis::value) return value;
  return basis == Basis::mean ? mean : long_run;
}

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

Judgement judge(const Sides& sides, const Standard& standard) {
  const auto& [confidence, threshold, better] = standard;
  const Shift shift = shift_of(sides, confidence);
  if (!shift.ci) {
    return if_far_apart(sides, standard)
        .value_or(Judgement{
            .reason = "one process gives no interval; measure at least five on each side"});
  }
  // With no ratio, the threshold is a share of the base's size, which may be 0.
  const results::Change change = estimate(sides, confidence);
  const double by = change.ratio ? *change.ratio - 1 : shift.by;
  stats::Interval moved =
      change.ci ? stats::Interval{change.ci->low - 1, change.ci->high - 1} : *shift.ci;
  double allowed = threshold.fraction * (change.ci ? 1 : std::abs(shift.base));
  const double to_clear = sides.paired ? 0 : allowed;

  const bool rose = by > allowed && moved.low > to_clear;
  if (rose || (by < -allowed && moved.high < -to_clear)) {
    return {rose == (better == results::Better::higher) ? Verdict::faster : Verdict::slower};
  }
  if (moved.low >= -allowed && moved.high <= allowed) return {Verdict::same};
  if (const auto clear = if_far_apart(sides, standard)) return *clear;
  const bool is_beyond = std::abs(by) > allowed;
  if (change.ci && change.ci->low > 0) {  // the scale on which the interval was taken
    moved = {std::log(change.ci->low), std::log(change.ci->high)};
    allowed = std::log1p(allowed);
  }
  return {.reason = fmt::format("the interval {} the threshold of {}",
                                sides.paired && is_beyond
                                    ? "includes no change, though the estimate is beyond"
                                    : "crosses",
                                results::format(threshold)),
          .needed = values_needed(sides, confidence, moved, allowed)};
}

Judgement judge(const Figures& figures, const Standard& standard) {
  Judgement judgement = judge(figures.value, standard);
  if (judgement.verdict == Verdict::slower) return judgement;
  const bool is_time = !figures.mean.before.empty();
  for (const Basis basis : {Basis::mean, Basis::long_run}) {
    const Sides& sides = figures.of(basis);
    if (sides.before.empty()) continue;
    const Judgement other = judge(sides, standard);
    if (other.verdict == Verdict::slower) {
      std::string reason = excess_text(sides, basis, is_time);
      if (is_time) {
        reason += " though the typical time may not be, so some calls stall";
        if (basis == Basis::long_run) reason += ", or later ones slow down";
      }
      return {Verdict::slower, reason, basis};
    }
    if (other.verdict != Verdict::inconclusive || judgement.verdict == Verdict::inconclusive)
      continue;
    if (estimate(sides, 0.5).ratio > 1 + standard.threshold.fraction) {
      judgement = {Verdict::inconclusive,
                   excess_text(sides, basis, is_time) + ", which may be noise", basis};
    } else if (basis == Basis::mean && judgement.reason.empty()) {
      judgement.reason = "the mean is undecided";
    }
  }
  return judgement;
}

}  // namespace harness::gate
