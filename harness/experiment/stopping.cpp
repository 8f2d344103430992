#include "experiment/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "stats/interval.hpp"

namespace harness::experiment {
namespace {

using results::first_rounds;

constexpr double max_rounds = 10'000;

}  // namespace

void StoppingRule::add(Seconds median, Seconds elapsed) {
  if (processes() >= first_rounds) extra_ += elapsed;
  elapsed_ += elapsed;
  medians_.push_back(median.count());
}

double StoppingRule::shortfall() const {
  // Two processes give so wide an interval that it would forecast nothing but `max_time`.
  const auto interval = processes() > 2 ? stats::median_interval(medians_) : std::nullopt;
  if (!interval) return 0;
  const double median = stats::median(medians_);
  if (Seconds(median) < results::shortest_real_time) return 0;
  return interval->half_width() / (median * rules_.precision.fraction);
}

std::uint64_t StoppingRule::processes_left(double shortfall) const {
  const std::uint64_t planned = rules_.processes.fixed.value_or(first_rounds);
  const std::uint64_t certain = planned - std::min(planned, processes());
  if (rules_.processes.fixed || shortfall <= 1 || medians_.empty()) return certain;

  // An interval narrows with the square root of the count. No round starts that wouldn't fit.
  const auto count = static_cast<double>(processes());
  const double needed = std::min(std::ceil(count * shortfall * shortfall), max_rounds) -
                        (count + static_cast<double>(certain));
  const double affordable = (rules_.max_time - extra_) / (elapsed_ / count);
  return certain + static_cast<std::uint64_t>(std::max(0.0, std::min(needed, affordable)));
}

}  // namespace harness::experiment
