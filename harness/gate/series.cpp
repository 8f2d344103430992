#include "gate/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "stats/difference.hpp"
#include "stats/symmetry.hpp"

namespace harness::gate {
namespace {

using results::PairFigures;
using results::Verdict;

// Pairs beyond the fewest that could confirm a change, so that it survives an exception or two.
constexpr double spare_pairs = 8;

Sides sides_of(std::span<const PairFigures> pairs, Basis basis) {
  Sides sides{.paired = true};
  for (const PairFigures& pair : pairs) {
    if (basis == Basis::mean && !pair.mean_before) continue;
    const bool is_value = basis == Basis::value;
    sides.before.push_back(is_value ? pair.before : pair.mean_before.value_or(pair.before));
    sides.after.push_back(is_value ? pair.after : pair.mean_after.value_or(pair.after));
  }
  return sides;
}

// Each changes its sign if the sides are swapped, and is within -1 and 1 whatever the values.
std::vector<double> differences_of(const Sides& sides, bool is_rise) {
  std::vector<double> differences;
  differences.reserve(sides.before.size());
  for (std::size_t i = 0; i < sides.before.size(); ++i) {
    const double size = std::abs(sides.after[i]) + std::abs(sides.before[i]);
    const double rise = size == 0 ? 0 : (sides.after[i] - sides.before[i]) / size;
    differences.push_back(is_rise ? rise : -rise);
  }
  return differences;
}

// Where the ratio is likely to be, with no correction for other tests.
stats::Interval likely(const Sides& sides) {
  const results::Change change = estimate(sides, 0.9);
  // From a base of 0 there is no ratio, and any change is beyond all thresholds.
  double ratio = change.after > change.before ? std::numeric_limits<double>::infinity() : 0;
  if (change.after == change.before) ratio = 1;
  return change.ci.value_or(
      stats::Interval{change.ratio.value_or(ratio), change.ratio.value_or(ratio)});
}

double ratio_of(const Sides& sides) { return estimate(sides, 0.5).ratio.value_or(1); }

}  // namespace

Series::Series(std::string metric, Ratio threshold, results::Better better)
    : metric_(std::move(metric)), threshold_(threshold), better_(better) {}

void Series::add(const PairFigures& pair, bool is_long) {
  (is_long ? long_pairs_ : pairs_).push_back(pair);
}

Figures Series::figures() const {
  const auto counted = std::span(pairs_).first(counted_.value_or(pairs_.size()));
  return {sides_of(counted, Basis::value), sides_of(counted, Basis::mean), all_of(Basis::long_run)};
}

Sides Series::all_of(Basis basis) const {
  return sides_of(basis == Basis::long_run ? long_pairs_ : pairs_, basis);
}

bool Series::is_rise(Verdict verdict) const {
  return (verdict == Verdict::slower) != (better_ == results::Better::higher);
}

Judgement Series::judgement(double confidence) const {
  if (pairs_.empty()) return {.reason = "no pair measured it on both sides"};
  Judgement judgement = judge(figures(), {confidence, threshold_, better_});
  if (!judgement.is_change() || confirmed_ == judgement.verdict) return judgement;
  return {.reason = fmt::format("it looks {}, but fresh pairs didn't confirm that",
                                judgement.verdict == Verdict::slower ? "worse" : "better"),
          .basis = judgement.basis,
          .needed = 3 * static_cast<double>(pairs_.size())};
}

void Series::list_pairs(results::Compared& row) const {
  const auto end = pairs_.begin() + static_cast<std::ptrdiff_t>(counted_.value_or(pairs_.size()));
  row.pairs = row.per_pair.emplace(pairs_.begin(), end).size();
  if (const std::vector<PairFigures> fresh(end, pairs_.end()); !fresh.empty())
    row.confirmation = {estimate(sides_of(fresh, Basis::value), row.confidence), fresh};
  if (!long_pairs_.empty())
    row.long_run = {estimate(all_of(Basis::long_run), row.confidence), long_pairs_};
}

void Series::look(double confidence, bool is_last) {
  if (suspicion_ || pairs_.empty()) return;
  const Figures all = figures();
  const Judgement seen = judge(all, {confidence, threshold_, better_});
  if (!seen.is_change() || confirmed_ == seen.verdict ||
      std::ranges::count(given_up_, seen.basis) > 0) {
    return;
  }
  // A true change just under the threshold mustn't fail the gate on an early, lucky estimate.
  const auto [low, high] = likely(all.of(seen.basis));
  const bool is_clear = low > 1 + threshold_.fraction || high < 1 - threshold_.fraction;
  if (is_clear || is_last)
    suspicion_ = {seen.verdict, seen.basis, all_of(seen.basis).before.size(), is_last};
}

// If the code is identical, coins have decided all that differs between a pair's two processes, so
// each difference is as likely to be negative as positive. The evidence rests on that alone.
void Series::follow_up(double confidence, double tests) {
  if (!suspicion_) return;
  const auto [verdict, basis, raised_by, is_last] = *suspicion_;
  const std::vector<double> differences = differences_of(all_of(basis), is_rise(verdict));
  const stats::Values fresh = stats::Values(differences).subspan(raised_by);
  if (fresh.size() < min_pairs) return;

  const double wanted = 2 * tests / false_failure_rate;  // a long run may double the tests
  const Sides counted = figures().of(basis);
  const bool agrees = stats::median(fresh) > 0;
  if (agrees && stats::evidence_of_rise(differences) >= wanted &&
      stats::trimmed_interval(fresh, 0.8).value_or(stats::Interval{}).low > 0 &&
      judge(counted, {confidence, threshold_, better_}).verdict == verdict) {
    confirmed_ = verdict;
    return suspicion_.reset();
  }
  const double most = std::max(std::log2(wanted) + spare_pairs, static_cast<double>(raised_by) / 2);
  const auto ratio = estimate(counted, 0.5).ratio;
  const bool has_faded = ratio && std::abs(*ratio - 1) <= threshold_.fraction;
  if (agrees && !has_faded && static_cast<double>(fresh.size()) < most) return;
  if (is_last) given_up_.push_back(basis);
  suspicion_.reset();
}

void Series::waive_confirmation(double confidence) {
  if (!pairs_.empty()) confirmed_ = judge(figures(), {confidence, threshold_, better_}).verdict;
}

std::optional<Basis> Series::confirming() const {
  return suspicion_ ? std::optional(suspicion_->basis) : std::nullopt;
}

bool Series::is_settled(double confidence) const {
  if (pairs_.empty() || judgement(confidence).verdict == Verdict::slower) return true;
  Figures short_runs = figures();
  short_runs.long_run = {};
  const Judgement seen = judge(short_runs, {confidence, threshold_, better_});
  if (seen.verdict != Verdict::same && confirmed_ != seen.verdict) return false;
  // The mean is far noisier, and is pursued only while it may hide a real slowdown.
  return short_runs.mean.before.empty() ||
         likely(short_runs.mean).high <= 1 + (2 * threshold_.fraction);
}

Series::LongRun Series::long_run() const {
  const bool depends_on_length = metric_ == "time" || metric_ == "peak_memory";
  if (!depends_on_length || pairs_.empty() || confirmed_ == Verdict::slower)
    return LongRun::no_doubt;
  if (long_pairs_.empty()) return LongRun::not_tried;
  // A few long pairs have no spread of their own to speak of, so they borrow the short ones'.
  const Sides usual = all_of(Basis::value);
  const double deviation = 2 * stats::stddev(differences_of(usual, true));  // of the log ratios
  const double error = deviation / std::sqrt(static_cast<double>(long_pairs_.size()));
  const double ratio = ratio_of(all_of(Basis::long_run));
  const double allowed = threshold_.fraction;
  if (ratio > (1 + allowed) * std::max(1.0, ratio_of(usual)) * std::exp(2 * error))
    return LongRun::stands_out;
  const bool is_within = ratio <= 1 + allowed && ratio * std::exp(error) <= 1 + (2 * allowed);
  return is_within ? LongRun::no_doubt : LongRun::may_be_worse;
}

}  // namespace harness::gate
