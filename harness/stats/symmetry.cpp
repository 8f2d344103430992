#include "stats/symmetry.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace harness::stats {
namespace {

struct Strategy {
  double wealth;
  double stake;  // a share of its wealth
  bool by_rank;  // it stakes less on the smaller differences, as a signed-rank test does
};

// The first wins fastest on a clear change, and is ruined by one exception. The cautious ones win
// on a change that is small beside the noise.
constexpr auto strategies = std::to_array<Strategy>({{0.5, 1, false},
                                                     {0.1, 0.6, false},
                                                     {0.1, 0.95, true},
                                                     {0.1, 0.6, true},
                                                     {0.1, 0.3, true},
                                                     {0.1, 0.15, true}});

constexpr double max_wealth = 1e100;

}  // namespace

double evidence_of_rise(Values differences) {
  auto players = strategies;
  std::vector<double> sizes;  // sorted
  for (const double difference : differences) {
    if (difference == 0) continue;
    const double size = std::abs(difference);
    const auto place = sizes.insert(std::ranges::upper_bound(sizes, size), size);
    const double rank =
        static_cast<double>(place - sizes.begin() + 1) / static_cast<double>(sizes.size());
    for (auto& [wealth, stake, by_rank] : players) {
      const double gain = std::copysign(by_rank ? stake * rank : stake, difference);
      wealth = std::min(wealth * (1 + gain), max_wealth);
    }
  }
  double total = 0;
  for (const Strategy& player : players) total += player.wealth;
  return total;
}

}  // namespace harness::stats
