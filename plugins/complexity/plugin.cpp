// Fits a law of growth to the times along a matrix axis.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "results/axes.hpp"
#include "results/results.hpp"
#include "stats/complexity.hpp"

HARNESS_PLUGIN("complexity", HARNESS_VERSION);

namespace harness::complexity {
namespace {

constexpr std::size_t fewest_sizes = 3;
constexpr double worst_fit = 0.15;

// By the cases' id with n for the axis's value, and then by that value.
using Curves = std::map<std::string, std::map<double, double>>;

Curves curves_along(const std::string& name, const results::Results& run) {
  Curves curves;
  for (const results::Case& result : run.cases) {
    const Seconds median = result.time.value_or(results::Time{}).median;
    if (median <= Seconds(0)) continue;
    for (const results::Axis& axis : results::axes_of(result.id)) {
      if (axis.name != name || axis.number.value_or(0) < 1) continue;
      const std::string id =
          std::string(result.id).replace(axis.begin, axis.end - axis.begin, '/' + name + "=n");
      curves[id][axis.number.value_or(1)] = median.count();
    }
  }
  std::erase_if(curves, [](const auto& curve) { return curve.second.size() < fewest_sizes; });
  return curves;
}

std::string sentence(const std::vector<stats::GrowthFit>& fits, double exponent) {
  const auto& [law, constant, coefficient, error] = fits.front();
  if (error > worst_fit) {
    return fmt::format(
        "follows no simple law, as happens where it outgrows a cache; on the whole "
        "it grows as n^{:.2f}",
        exponent);
  }
  std::string text =
      fmt::format("fits O({}): {}{}{}, within {}", law,
                  constant > 0 ? results::format(Seconds(constant)) + " + " : "",
                  results::format(Seconds(coefficient)),
                  law == "1" ? "" : fmt::format(" × {}", law), results::format(Ratio{error}));
  for (const stats::GrowthFit& other : fits | std::views::drop(1))
    text += fmt::format("; O({}) fits about as well", other.law);
  return text;
}

void fit(Analysis& analysis) {
  const auto axis = analysis.param<std::string>("axis");
  const Curves curves = curves_along(axis, results::read_results(analysis.json()));
  if (curves.empty()) {
    return analysis.finding(
        Severity::warning,
        fmt::format("nothing was fitted: no benchmark has times for {} values of the axis '{}' "
                    "that are numbers from 1 on; set 'axis'",
                    fewest_sizes, axis),
        "complexity");
  }
  Table table("Complexity", {"Cases",
                             "Best fit",
                             {"Constant", "s"},
                             {"Coefficient", "s"},
                             {"Error", "ratio"},
                             "Exponent"});
  for (const auto& [id, curve] : curves) {
    std::vector<stats::SizedTime> points;
    points.reserve(curve.size());
    for (const auto& [size, time] : curve) points.push_back({size, time});
    const std::vector<stats::GrowthFit> fits = stats::fit_growth(points);
    const double exponent = stats::growth_exponent(points);
    const stats::GrowthFit& best = fits.front();
    table.row({id, best.error > worst_fit ? "none" : fmt::format("O({})", best.law), best.constant,
               best.coefficient, best.error, exponent});
    analysis.finding(Severity::info, id + ' ' + sentence(fits, exponent), "complexity");
  }
  analysis.section(table);
}

}  // namespace

HARNESS_ANALYZER(fit)
    .help("Fits O(1) to O(n³), with a constant where that helps, to the medians along an axis")
    .param("axis", "size", "The matrix axis that is n");

}  // namespace harness::complexity
