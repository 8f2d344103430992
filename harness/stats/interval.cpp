#include "stats/interval.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace harness::stats {
namespace {

constexpr double confidence = 0.95;
constexpr std::size_t min_for_ranks = 6;

Interval t_interval(Values values) {
  const auto count = static_cast<double>(values.size());
  const double t = quantile(boost::math::students_t(count - 1), (1 + confidence) / 2);
  const double margin = t * stddev(values) / std::sqrt(count);
  return {mean(values) - margin, mean(values) + margin};
}

Interval widened_range(Values sorted) {
  Interval t;
  if (sorted.front() > 0) {
    std::vector<double> logs;
    for (const double value : sorted) logs.push_back(std::log(value));
    t = t_interval(logs);
    t = {std::exp(t.low), std::exp(t.high)};
  } else {
    t = t_interval(sorted);
  }
  return {std::min(t.low, sorted.front()), std::max(t.high, sorted.back())};
}

Interval between_ranks(Values sorted) {
  const std::size_t n = sorted.size();
  const boost::math::binomial below_median(static_cast<double>(n), 0.5);
  // The chance that the median lies between the k-th smallest and the k-th largest value.
  const auto coverage = [&](std::size_t k) {
    return 1 - (2 * cdf(below_median, static_cast<double>(k - 1)));
  };
  std::size_t k = n / 2;
  while (coverage(k) < confidence) --k;
  return {sorted[k - 1], sorted[n - k]};
}

}  // namespace

std::optional<Interval> median_interval(Values values) {
  if (values.size() < 2) return std::nullopt;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return sorted.size() < min_for_ranks ? widened_range(sorted) : between_ranks(sorted);
}

}  // namespace harness::stats
