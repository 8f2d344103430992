#include "stats/difference.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace harness::stats {
namespace {

Interval t_interval(double centre, double variance, std::size_t freedom, double confidence) {
  const double margin = t_margin(freedom, confidence) * std::sqrt(variance);
  return {centre - margin, centre + margin};
}

// Sorted, and without those that are trimmed.
std::vector<double> kept_of(Values values, std::size_t trim_from) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const auto cut =
      static_cast<std::ptrdiff_t>(values.size() - kept_count(values.size(), trim_from)) / 2;
  return {sorted.begin() + cut, sorted.end() - cut};
}

}  // namespace

double t_margin(std::size_t freedom, double confidence) {
  using namespace boost::math;
  using InDoubles = policies::policy<policies::promote_double<false>>;  // several times as fast
  return quantile(students_t_distribution<double, InDoubles>(static_cast<double>(freedom)),
                  (1 + confidence) / 2);
}

std::size_t kept_count(std::size_t count, std::size_t trim_from) {
  return count < trim_from ? count : count - (2 * (count / 5));
}

std::optional<Interval> difference_interval(Values before, Values after, double confidence) {
  if (before.size() < 2 || after.size() < 2) return std::nullopt;
  const auto variance_of_mean = [](Values values) {
    return std::pow(stddev(values), 2) / static_cast<double>(values.size());
  };
  return t_interval(mean(after) - mean(before), variance_of_mean(before) + variance_of_mean(after),
                    std::min(before.size(), after.size()) - 1, confidence);
}

double trimmed_mean(Values values, std::size_t trim_from) {
  return mean(kept_of(values, trim_from));
}

std::optional<Interval> trimmed_interval(Values values, double confidence, std::size_t trim_from) {
  if (values.size() < 2) return std::nullopt;
  const std::vector<double> kept = kept_of(values, trim_from);
  std::vector<double> winsorized(values.begin(), values.end());
  for (double& value : winsorized) value = std::clamp(value, kept.front(), kept.back());
  const double squares = std::pow(stddev(winsorized), 2) * static_cast<double>(values.size() - 1);
  return t_interval(mean(kept), squares / static_cast<double>(kept.size() * (kept.size() - 1)),
                    kept.size() - 1, confidence);
}

}  // namespace harness::stats
