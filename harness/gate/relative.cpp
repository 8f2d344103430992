#include "gate/relative.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gate/pair.hpp"
#include "stats/difference.hpp"

namespace harness::gate {
namespace {

// The interval claims 95%. A case stops as soon as its interval is narrow enough, which favours
// intervals that are narrow by luck, so it is computed at a level that makes up for that. Each
// replicate after the first five is one more chance of such luck.
double computed_confidence(std::size_t replicates) {
  return replicates <= results::first_rounds ? 0.98 : 0.99;
}

// The mean is worth a warning if its ratio is this far from the typical one.
constexpr double mean_disagrees_from = 1.1;
constexpr double long_run_disagrees_from = 1.4;  // it is one replicate, and has no interval

// A median is clean if other processes interrupted few samples, and the corrected mean is if they
// interrupted most.
double typical_of(const results::Block& block, const results::Block& neighbour) {
  const Seconds corrected =
      neighbour.own_mean ? block.own_mean.value_or(block.median) : block.median;
  return std::min(block.median, corrected).count();
}

std::optional<stats::Interval> interval_of(const std::vector<double>& logarithms) {
  const auto interval = stats::trimmed_interval(logarithms, computed_confidence(logarithms.size()));
  if (!interval) return std::nullopt;
  return stats::Interval{std::exp(interval->low), std::exp(interval->high)};
}

double estimate_of(const std::vector<double>& logarithms) {
  return std::exp(stats::trimmed_mean(logarithms));
}

bool leaves_undecided(const stats::Interval& ci, const results::Budget& budget) {
  return budget.metric == results::relative_metric && ci.low < budget.limit.number &&
         budget.limit.number < ci.high;
}

}  // namespace

void Ratios::add(std::span<const results::Block> baseline, std::span<const results::Block> own,
                 bool work_varies, bool is_long) {
  std::vector<double> neighbours;
  for (std::size_t i = 0; i < std::min(baseline.size(), own.size()); ++i)
    neighbours.push_back(
        std::log(typical_of(own[i], baseline[i]) / typical_of(baseline[i], own[i])));
  std::erase_if(neighbours, [](double logarithm) { return !std::isfinite(logarithm); });
  if (neighbours.empty()) return;
  mean_.push_back(std::log(mean_of(own, baseline) / mean_of(baseline, own)));
  if (is_long) long_mean_ = mean_.back();
  typical_.push_back(work_varies ? mean_.back() : stats::median(neighbours));
}

std::optional<results::Relative> Ratios::relative_to(const std::string& baseline) const {
  if (typical_.empty()) return std::nullopt;
  results::Relative relative{baseline, estimate_of(typical_), interval_of(typical_), typical_};
  for (double& ratio : relative.ratios) ratio = std::exp(ratio);
  return relative;
}

double Ratios::shortfall(Ratio precision, std::span<const results::Budget> budgets) const {
  // Two replicates give so wide an interval that it would forecast nothing but `max_time`.
  const auto ci = typical_.size() > 2 ? interval_of(typical_) : std::nullopt;
  if (!ci) return 0;
  const double ratio = estimate_of(typical_);
  double room = ratio * precision.fraction;
  for (const results::Budget& budget : budgets) {
    if (leaves_undecided(*ci, budget)) room = std::min(room, std::abs(budget.limit.number - ratio));
  }
  return ci->half_width() / room;
}

std::vector<results::Finding> Ratios::warnings(Ratio tolerated,
                                               std::span<const results::Budget> budgets) const {
  const auto ci = interval_of(typical_);
  const auto mean_ci = interval_of(mean_);
  if (!ci || !mean_ci) return {};
  const double ratio = estimate_of(typical_);
  std::vector<results::Finding> findings;
  const auto warn = [&](const char* check, std::string message) {
    findings.push_back({check, results::Severity::warning, std::move(message)});
  };
  if (const Ratio margin{ci->half_width() / ratio}; margin > tolerated) {
    warn("noise", fmt::format("its ratio to the baseline is known only to ±{} after {} processes; "
                              "raise 'max_time' or 'processes', or use a quieter machine",
                              results::format(margin), typical_.size()));
  }
  if (mean_ci->low > ratio * mean_disagrees_from || mean_ci->high < ratio / mean_disagrees_from) {
    warn("relative", fmt::format("its typical time is {:.2f} times the baseline's, but its mean is "
                                 "{:.2f} times, since some calls of one of them stall",
                                 ratio, estimate_of(mean_)));
  } else if (long_mean_ &&
             std::abs(*long_mean_ - std::log(ratio)) > std::log(long_run_disagrees_from)) {
    warn("relative", fmt::format("its typical time is {:.2f} times the baseline's, but in one long "
                                 "run its mean was {:.2f} times; set 'span' to run them all long",
                                 ratio, std::exp(*long_mean_)));
  }
  for (const results::Budget& budget : budgets) {
    if (!leaves_undecided(*ci, budget)) continue;
    warn("relative",
         fmt::format("its interval, {:.3f} to {:.3f}, includes its budget of {}, so "
                     "another run may decide otherwise; raise 'max_time' or 'processes'",
                     ci->low, ci->high, budget.limit.number));
  }
  return findings;
}

}  // namespace harness::gate
