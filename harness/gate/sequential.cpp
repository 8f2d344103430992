#include "gate/sequential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace harness::gate {
namespace {

constexpr std::uint64_t first_look = 6;
constexpr double max_with_set_up = 3;  // times the suite's max_time
constexpr double max_pairs = 10'000;
constexpr Seconds most_worth_asking{3600};

}  // namespace

PairRule::PairRule(std::vector<Series> series, const results::Rules& rules, double tests)
    : series_(std::move(series)),
      tests_(tests),
      fixed_(rules.processes.fixed),
      has_own_time_(rules.has_own_max_time),
      max_time_(has_own_time_ ? rules.max_time : default_case_time) {}

void PairRule::add(const Pair& pair) {
  const Seconds cost =
      has_own_time_ ? std::max(pair.spent, pair.elapsed / max_with_set_up) : pair.elapsed;
  (pair.is_long ? long_spent_ : spent_) += cost;
  ++(pair.is_long ? long_count_ : count_);
  can_run_long_ = pair.is_long || pair.can_run_long;
  if (count_ == min_pairs && !pair.is_long && !fixed_) plan_looks();

  const bool was_confirming = is_confirming();
  for (Series& series : series_) {
    if (const auto own = pair.figures.find(series.metric()); own != pair.figures.end())
      series.add(own->second, pair.is_long);
    if (fixed_ && !has_pairs_left()) series.close();
    series.follow_up(confidence(), tests_);
  }
  const bool is_look =
      was_confirming || pair.is_long || !has_pairs_left() || std::ranges::count(looks_, count_) > 0;
  next_ = is_look ? look() : Next::pair;
}

void PairRule::cut_short() {
  is_cut_short_ = true;
  if (next_ != Next::nothing && !has_pairs_left()) next_ = look();
}

void PairRule::end() {
  for (Series& series : series_) series.waive_confirmation(confidence());
  next_ = Next::nothing;
}

void PairRule::plan_looks() {
  const double last = 0.8 * pairs_that_fit();
  for (std::uint64_t at = first_look; static_cast<double>(at) <= last; at += at / 2)
    looks_.push_back(at);
}

double PairRule::pairs_that_fit() const {
  return std::min(max_pairs, (max_time_ - long_spent_) / spent_ * static_cast<double>(count_));
}

bool PairRule::has_pairs_left() const {
  if (count_ < min_pairs) return true;
  if (fixed_) return count_ < *fixed_;
  return !is_cut_short_ && static_cast<double>(count_ + 1) <= pairs_that_fit();
}

bool PairRule::has_time_for_long_pair() const {
  return !is_cut_short_ &&
         (long_count_ == 0 ||
          spent() + (long_spent_ / static_cast<double>(long_count_)) <= max_time_);
}

// Short pairs tell more for their time, so long ones wait for those, up to a point. They get at
// most half the time while both are in doubt.
bool PairRule::wants_long_pair(bool wants_pair) const {
  return can_run_long_ && std::ranges::any_of(series_, [&](const Series& series) {
           switch (series.long_run()) {
             case Series::LongRun::not_tried:
               return !wants_pair || spent_ > max_time_ / 4;
             case Series::LongRun::may_be_worse:
               return !wants_pair && has_time_for_long_pair();
             case Series::LongRun::stands_out:
               return long_count_ < min_pairs ||
                      (has_time_for_long_pair() && (!wants_pair || long_spent_ < spent_));
             case Series::LongRun::no_doubt:
               break;
           }
           return false;
         });
}

PairRule::Next PairRule::look() {
  for (Series& series : series_) series.look(confidence(), !has_pairs_left());
  for (const Series& series : series_) {
    if (const auto basis = series.confirming())
      return basis == Basis::long_run ? Next::long_pair : Next::pair;
  }
  const auto is_settled = [&](const Series& series) { return series.is_settled(confidence()); };
  const bool wants_pair = has_pairs_left() && !std::ranges::all_of(series_, is_settled);
  if (wants_long_pair(wants_pair)) return Next::long_pair;
  return wants_pair ? Next::pair : Next::nothing;
}

bool PairRule::is_confirming() const {
  return std::ranges::any_of(series_,
                             [](const Series& one) { return one.confirming().has_value(); });
}

std::uint64_t PairRule::pairs_left() const {
  if (next_ == Next::nothing) return 0;
  // Most cases settle at the next look.
  const auto look = std::ranges::upper_bound(looks_, count_);
  const std::uint64_t expected = fixed_.value_or(look == looks_.end() ? first_look : *look);
  return 1 + expected - std::min(expected, count_);
}

double PairRule::confidence() const {
  return confidence_for(tests_ * static_cast<double>(looks_.size() + 1));
}

const Series* PairRule::find(const std::string& metric) const {
  const auto found = std::ranges::find(series_, metric, &Series::metric);
  return found == series_.end() ? nullptr : &*found;
}

std::string PairRule::advice(std::optional<double> pairs) const {
  if (!pairs) return "more pairs may settle it: raise max_time";
  const Seconds time = (spent_ / static_cast<double>(count_) * *pairs) + long_spent_;
  if (time > most_worth_asking)
    return "it would take a quieter machine, or another threshold, to settle it";
  return fmt::format("about {:.0f} pairs would settle it: give --measure {}", *pairs,
                     fixed_ ? fmt::format("processes={:.0f}", *pairs)
                            : fmt::format("max_time={:.0f}s", std::ceil(time.count())));
}

}  // namespace harness::gate
