#include "html/curves.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "html/plot.hpp"
#include "results/axes.hpp"
#include "support/content.hpp"

namespace harness::reporters::html {
namespace {

struct Reading {
  double x = 0;
  std::string written;
  double median = 0;
  stats::Interval ci;
  std::string anchor;
  std::string tip;
};

struct Series {
  std::string name;  // the other axes
  std::vector<Reading> readings;
};

struct Family {
  std::string name;  // the title
  std::vector<Series> series;
};

template <class T>
T& named(std::vector<T>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &T::name);
  return found == all.end() ? all.emplace_back(T{name}) : *found;
}

std::vector<Family> families_of(const results::Results& run,
                                const std::vector<std::string>& anchors) {
  std::vector<Family> families;
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    const results::Case& result = run.cases[i];
    if (!result.time) continue;
    const std::string& id = result.id;
    const double median = result.time->median.count();
    const std::vector<results::Axis> axes = results::axes_of(id);
    for (const results::Axis& axis : axes) {
      if (!axis.number) continue;
      const std::size_t name_end = axes.front().begin;
      const std::string others = id.substr(name_end, axis.begin - name_end) + id.substr(axis.end);
      Family& family = named(families, id.substr(0, name_end) + " by " + axis.name);
      named(family.series, others.empty() ? "" : others.substr(1))
          .readings.push_back({*axis.number, axis.value, median,
                               result.time->ci95.value_or(stats::Interval{median, median}),
                               anchors[i], case_label(result) + ": " + headline(result)});
      if (!result.rules.rate || axis.name != "rate") continue;
      const double p99 = result.time->p99.count();
      named(family.series, others.empty() ? "P99" : others.substr(1) + ", P99")
          .readings.push_back({*axis.number,
                               axis.value,
                               p99,
                               {p99, p99},
                               anchors[i],
                               case_label(result) + ": P99 " + results::format(Seconds(p99))});
    }
  }
  for (Family& family : families) {
    std::erase_if(family.series, [](const Series& series) { return series.readings.size() < 2; });
    for (Series& series : family.series) std::ranges::sort(series.readings, {}, &Reading::x);
  }
  return families;
}

// The values as written, without those that would touch the one before.
std::vector<Tick> written_ticks(const std::map<double, std::string>& values, const Scale& x) {
  constexpr double character_width = 0.014;  // half of one, in a narrow chart
  std::vector<Tick> ticks;
  double free_from = -1;
  for (const auto& [number, text] : values) {
    const double reach = character_width * static_cast<double>(text.size() + 1);
    if (x(number) - reach < free_from) continue;
    ticks.push_back({x(number), text});
    free_from = x(number) + reach;
  }
  return ticks;
}

Html chart(const std::string& title, std::span<const Series> lines) {
  std::map<double, std::string> values;
  std::vector<double> medians;
  double highest = 0;
  for (const Series& series : lines) {
    for (const Reading& reading : series.readings) {
      values.emplace(reading.x, reading.written);
      medians.push_back(reading.median);
      highest = std::max({highest, reading.median, std::min(reading.ci.high, 2 * reading.median)});
    }
  }
  const double first = values.begin()->first;
  const double last = values.rbegin()->first;
  const double middle = std::next(values.begin(), std::ssize(values) / 2)->first;
  const Scale x(first, last, middle < std::lerp(first, last, 0.4));  // if they grow by factors
  const double lowest = std::ranges::min(medians);
  Scale y(lowest, highest, x.is_logarithmic() || highest > 30 * lowest);
  if (!y.is_logarithmic()) y = Scale(0, highest);  // so that slopes are true

  Plot plot;
  plot.y_axis(y.ticks("s"));
  plot.x_axis(written_ticks(values, x));
  Html key;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::vector<Point> points;
    for (const Reading& reading : lines[i].readings) {
      const Point at = points.emplace_back(Point{x(reading.x), y(reading.median)});
      plot.segment("whisker." + colour(i), {at.x, y(reading.ci.low)}, {at.x, y(reading.ci.high)});
      plot.link(colour(i), at, reading.anchor, reading.tip);
    }
    plot.line("curve." + colour(i), points);
    key += key_entry(colour(i), lines[i].name.empty() ? "median" : lines[i].name);
  }
  if (x.is_logarithmic()) key += tag("span", "logarithmic x");
  if (y.is_logarithmic()) key += tag("span", "logarithmic y");
  return figure(title, plot, key);
}

}  // namespace

Html curves(const results::Results& run, const std::vector<std::string>& anchors) {
  constexpr std::size_t charts_shown = 6;
  std::vector<Html> charts;
  std::vector<Html> continued;  // so that every axis has one chart before any has two
  for (const auto& [title, series] : families_of(run, anchors)) {
    for (std::size_t first = 0; first < series.size(); first += colour_count) {
      const auto lines =
          std::span(series).subspan(first, std::min(colour_count, series.size() - first));
      (first == 0 ? charts : continued).push_back(chart(title, lines));
    }
  }
  charts.insert(charts.end(), continued.begin(), continued.end());
  return charts.empty() ? Html()
                        : first_few(charts, charts_shown, "like these", "div.figures.curves");
}

}  // namespace harness::reporters::html
