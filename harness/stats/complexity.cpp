#include "stats/complexity.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace harness::stats {
namespace {

struct Law {
  std::string_view name;
  double (*of)(double);
};

constexpr auto laws = std::to_array<Law>({{"1", [](double) { return 1.0; }},
                                          {"log n", [](double n) { return std::log2(n); }},
                                          {"√n", [](double n) { return std::sqrt(n); }},
                                          {"n", [](double n) { return n; }},
                                          {"n log n", [](double n) { return n * std::log2(n); }},
                                          {"n²", [](double n) { return n * n; }},
                                          {"n³", [](double n) { return n * n * n; }}});

// Least squares of the relative residuals, or the largest size would decide alone.
GrowthFit fit_law(const Law& law, std::span<const SizedTime> points, bool has_constant) {
  double u = 0, v = 0, uu = 0, uv = 0, vv = 0;
  for (const auto& [size, time] : points) {
    const double one = 1 / time;
    const double term = law.of(size) / time;
    u += one;
    v += term;
    uu += one * one;
    uv += one * term;
    vv += term * term;
  }
  GrowthFit fit{.law = law.name, .coefficient = v / vv};
  if (const double determinant = (uu * vv) - (uv * uv);
      has_constant && determinant > 1e-9 * uu * vv) {
    const GrowthFit both{law.name, ((u * vv) - (v * uv)) / determinant,
                         ((v * uu) - (u * uv)) / determinant};
    if (both.constant > 0 && both.coefficient > 0) fit = both;
  }
  for (const auto& [size, time] : points)
    fit.error += std::pow(((fit.constant + (fit.coefficient * law.of(size))) / time) - 1, 2);
  // Over the degrees of freedom, so that a constant has to earn its place.
  fit.error =
      std::sqrt(fit.error / static_cast<double>(points.size() - (fit.constant > 0 ? 2 : 1)));
  return fit;
}

}  // namespace

std::vector<GrowthFit> fit_growth(std::span<const SizedTime> points) {
  constexpr double flat_within = 0.05;
  constexpr double noise = 0.02;  // errors below this tell nothing apart
  // With a constant, any law could mimic a flat line.
  const bool may_shift =
      points.size() > 3 && fit_law(laws.front(), points, false).error > flat_within;
  std::vector<GrowthFit> fits;
  for (const Law& law : laws) {
    const GrowthFit plain = fit_law(law, points, false);
    const GrowthFit shifted = fit_law(law, points, may_shift);
    fits.push_back(shifted.error < plain.error / 2 && plain.error > noise ? shifted : plain);
  }
  std::ranges::stable_sort(fits, {}, &GrowthFit::error);
  const double as_good = std::max(2 * fits.front().error, noise);
  std::erase_if(fits, [&](const GrowthFit& fit) { return fit.error > as_good; });
  return fits;
}

double growth_exponent(std::span<const SizedTime> points) {
  double x = 0, y = 0, xx = 0, xy = 0;
  for (const auto& [size, time] : points) {
    const double across = std::log(size);
    x += across;
    y += std::log(time);
    xx += across * across;
    xy += across * std::log(time);
  }
  const auto count = static_cast<double>(points.size());
  return ((count * xy) - (x * y)) / ((count * xx) - (x * x));
}

}  // namespace harness::stats
