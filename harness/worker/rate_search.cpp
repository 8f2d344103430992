#include "worker/rate_search.hpp"

namespace harness::worker {

std::optional<double> search_rate(double capacity,
                                  const std::function<bool(double)>& keeps_budget) {
  constexpr int halvings = 6;
  constexpr double lowest_share = 1.0 / 16;  // a trial at less would mostly sleep
  double low = 0;
  double high = 1;
  for (int i = 0; i < halvings && high > lowest_share; ++i) {
    const double share = (low + high) / 2;
    (keeps_budget(share * capacity) ? low : high) = share;
  }
  return low > 0 ? std::optional(low * capacity) : std::nullopt;
}

}  // namespace harness::worker
