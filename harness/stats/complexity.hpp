// Which law of growth fits times at several sizes.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace harness::stats {

struct SizedTime {
  double size = 0;
  double time = 0;
};

// time = constant + coefficient × law(size), with logarithms to base 2.
struct GrowthFit {
  std::string_view law;  // "1", "log n", "√n", "n", "n log n", "n²" or "n³"
  double constant = 0;
  double coefficient = 0;
  double error = 0;  // the root mean square of the relative residuals
};

// The best first, and then any that the times can't tell from it. It needs three sizes or more, all
// at least 1, and positive times.
std::vector<GrowthFit> fit_growth(std::span<const SizedTime> points);

// The slope of the times' logarithms over the sizes'.
double growth_exponent(std::span<const SizedTime> points);

}  // namespace harness::stats
