#include "stats/series.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace harness::stats {

bool has_levelled(Values series, double tolerance) {
  const std::size_t third = series.size() / 3;
  if (third == 0) return false;
  const double middle = median(series.last(2 * third).first(third));
  const double last = median(series.last(third));
  return std::abs(last - middle) <= tolerance * last;
}

Trend trend(Values series) {
  constexpr std::size_t max_compared = 100;
  const std::size_t stride = (series.size() + max_compared - 1) / max_compared;
  double score = 0;
  double n = 0;
  for (std::size_t later = 0; later < series.size(); later += stride, ++n) {
    for (std::size_t earlier = 0; earlier < later; earlier += stride) {
      if (series[later] != series[earlier]) score += series[later] > series[earlier] ? 1 : -1;
    }
  }
  const std::size_t third = series.size() / 3;
  const double first = median(series.first(third));
  return {.change = first > 0 ? (median(series.last(third)) / first) - 1 : 0,
          .z = score / std::sqrt(n * (n - 1) * ((2 * n) + 5) / 18)};
}

std::size_t count_slow_outliers(Values values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double lower = quantile_of_sorted(sorted, 0.25);
  const double upper = quantile_of_sorted(sorted, 0.75);
  const double fence =
      std::max(upper + (3 * (upper - lower)), 1.5 * quantile_of_sorted(sorted, 0.5));
  return static_cast<std::size_t>(sorted.end() - std::ranges::upper_bound(sorted, fence));
}

}  // namespace harness::stats
