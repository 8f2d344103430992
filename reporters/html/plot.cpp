#include "html/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/units.hpp"

namespace harness::reporters::html {
namespace {

constexpr double logarithmic_from = 8;  // the high end over the low one
constexpr int most_ticks = 5;

// So that no difference or margin overflows, whatever a stored file holds.
double bounded(double value) { return std::clamp(value, -1e200, 1e200); }

// The least of 1, 2 and 5 times a power of ten that is at least `size`.
double round_up(double size) {
  const double power = std::pow(10.0, std::floor(std::log10(size)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= size) return factor * power;
  }
  return 10 * power;
}

// A path can't take percentages, so it is drawn in a square of 1000 that is stretched to fit.
std::string place(Point point) {
  return fmt::format("{:.0f} {:.0f}", 1000 * point.x, 1000 * (1 - point.y));
}

}  // namespace

Scale::Scale(double low, double high, bool may_be_logarithmic)
    : is_logarithmic_(may_be_logarithmic && low > 0 && high >= logarithmic_from * low),
      low_(is_logarithmic_ ? std::log10(bounded(low)) : bounded(low)),
      high_(is_logarithmic_ ? std::log10(bounded(high)) : bounded(high)) {
  // Times have three digits, so a scale of under 5% would repeat its labels.
  const double least = is_logarithmic_ ? 0 : 0.05 * std::abs(high_);
  double margin = std::max(0.04 * (high_ - low_), (least - (high_ - low_)) / 2);
  if (margin <= 0) margin = 1e-9;
  low_ = !is_logarithmic_ && low >= 0 ? std::max(0.0, low_ - margin) : low_ - margin;
  high_ += margin;
}

double Scale::operator()(double value) const {
  if (is_logarithmic_) value = value > 0 ? std::log10(value) : low_;
  return std::clamp((value - low_) / (high_ - low_), 0.0, 1.0);
}

std::vector<double> Scale::round_values() const {
  const double span = high_ - low_;
  std::vector<double> values;
  if (is_logarithmic_ && span < 3) {
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
      for (const double factor : span < 1.7 ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0, 3.0}) {
        const double logarithm = power + std::log10(factor);
        if (logarithm >= low_ && logarithm <= high_) values.push_back(std::pow(10.0, logarithm));
      }
    }
    return values;
  }
  const double step = is_logarithmic_ ? std::ceil(span / most_ticks) : round_up(span / most_ticks);
  for (int i = 0; i <= most_ticks; ++i) {
    const double at = (std::ceil(low_ / step) + i) * step;
    if (at <= high_) values.push_back(is_logarithmic_ ? std::pow(10.0, at) : at);
  }
  return values;
}

std::vector<Tick> Scale::ticks(std::string_view unit) const {
  std::vector<Tick> ticks;
  for (const double value : round_values())
    ticks.push_back({(*this)(value), results::format(value, unit)});
  return ticks;
}

void Plot::x_axis(const std::vector<Tick>& ticks) {
  for (const auto& [at, label] : ticks)
    marks_ += tag("text.x", {{"x", percent(at)}, {"y", "100%"}, {"dy", "16"}}, label);
}

void Plot::y_axis(const std::vector<Tick>& ticks) {
  for (const auto& [at, label] : ticks) {
    segment("grid", {0, at}, {1, at});
    marks_ += tag("text.y", {{"x", "-6"}, {"y", percent(1 - at)}}, label);
  }
}

void Plot::segment(const std::string& classes, Point from, Point to) {
  marks_ += tag("line." + classes,
                {{"x1", percent(from.x)},
                 {"y1", percent(1 - from.y)},
                 {"x2", percent(to.x)},
                 {"y2", percent(1 - to.y)}},
                {});
}

void Plot::box(const std::string& classes, Point low, Point high, const std::string& tip) {
  marks_ += tag("rect." + classes,
                {{"x", percent(low.x)},
                 {"y", percent(1 - high.y)},
                 {"width", percent(std::max(0.0, high.x - low.x))},
                 {"height", percent(std::max(0.0, high.y - low.y))}},
                tip.empty() ? Html() : tag("title", tip));
}

void Plot::dots(const std::string& classes, const std::vector<Point>& points) {
  std::string steps;
  for (const Point point : points) steps += 'M' + place(point) + "h0";
  path("dots." + classes, steps);
}

void Plot::line(const std::string& classes, const std::vector<Point>& points) {
  std::string steps;
  for (const Point point : points) steps += (steps.empty() ? 'M' : 'L') + place(point);
  path(classes, steps);
}

void Plot::link(const std::string& classes, Point at, const std::string& anchor,
                const std::string& tip) {
  const Html circle =
      tag("circle." + classes, {{"cx", percent(at.x)}, {"cy", percent(1 - at.y)}, {"r", "4"}},
          tag("title", tip));
  // The keyboard reaches the same cases through their table.
  marks_ += tag("a", {{"href", '#' + anchor}, {"tabindex", "-1"}}, circle);
}

void Plot::path(const std::string& classes, const std::string& steps) {
  if (steps.empty()) return;
  marks_ += tag("svg", {{"viewBox", "0 0 1000 1000"}, {"preserveAspectRatio", "none"}},
                tag("path." + classes, {{"d", steps}}, {}));
}

Html Plot::svg(const std::string& classes, const std::string& description) const {
  return tag("svg." + classes, {{"role", "img"}, {"aria-label", description}}, marks_);
}

Html figure(const std::string& title, const Plot& plot, const Html& key) {
  return tag("figure", {tag("h3", title), plot.svg("chart", title), tag("figcaption", key)});
}

Html key_entry(const std::string& classes, const std::string& meaning) {
  return tag("span", {tag("i." + classes), meaning});
}

std::string colour(std::size_t n) { return fmt::format("c{}", n % colour_count); }

}  // namespace harness::reporters::html
