#include "html/relatives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "html/plot.hpp"
#include "html/table.hpp"
#include "support/relative.hpp"

namespace harness::reporters::html {
namespace {

// The ratio at the scale's ends. Intervals may run off it, or one wide one would hide the rest.
double reach_of(const results::Results& run) {
  double widest = 1;
  for (const results::Case& result : run.cases) {
    if (const auto& relative = result.relative; relative && relative->ratio > 0)
      widest = std::max({widest, relative->ratio, 1 / relative->ratio});
  }
  for (const double round : {1.05, 1.1, 1.25, 1.5, 2.0, 3.0, 5.0}) {
    if (std::log(round) >= 1.2 * std::log(widest)) return round;
  }
  return std::pow(10, std::ceil(std::log10(1.2 * widest)));
}

// Logarithmic, so that twice as fast is as far from the middle as twice as slow.
Html picture(const results::Relative& relative, double reach, const std::string& tone) {
  const auto at = [&](double ratio) {
    return Point{0.5 + (std::log(std::clamp(ratio, 1 / reach, reach)) / std::log(reach) / 2), 0.5};
  };
  Plot plot;
  plot.segment("zero", {0.5, 0}, {0.5, 1});
  if (relative.ci) plot.segment("whisker", at(relative.ci->low), at(relative.ci->high));
  plot.dots("estimate", {at(relative.ratio)});
  return plot.svg("ratio." + tone, relative_sentence(relative));
}

}  // namespace

Html relatives(const results::Results& run) {
  const double reach = reach_of(run);
  Table content{
      .grid = {.header = {"Case", "Relative", "Than"}, .right_aligned = {false, true, false}},
      .picture_heading =
          tag("div.ends", {tag("span", fmt::format("{:g}× faster", reach)), tag("span", "1"),
                           tag("span", fmt::format("{:g}× slower", reach))}),
      .rows_shown = 50};
  for (const results::Case& result : run.cases) {
    const auto& relative = result.relative;
    if (!relative) continue;
    std::string tone = "info";
    if (is_clear(*relative)) tone = relative->ratio < 1 ? "good" : "warning";
    content.grid.add({{case_label(result)},
                      {relative_text(*relative), relative->ratio},
                      {baseline_label(result.id, relative->to)}});
    content.parts.push_back({.tone = tone, .picture = picture(*relative, reach, tone)});
  }
  if (content.parts.empty()) return {};
  return {
      tag("p.hint", "The dot is a case's time over its baseline's, and the line its 95% interval."),
      table(content)};
}

}  // namespace harness::reporters::html
