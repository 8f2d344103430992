#include "html/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "html/plot.hpp"

namespace harness::reporters::html {
namespace {

using results::Process;

constexpr std::size_t most_dots = 400;  // of a case's samples, and a third as many of its warm-up

Html scale_note(const Scale& scale) {
  return scale.is_logarithmic() ? tag("span", "logarithmic") : Html();
}

Html histogram(const results::Time& time, std::vector<double> samples) {
  std::ranges::sort(samples);
  const double slowest = samples.back();
  // A few far outliers would squeeze all the rest into one bar. The timeline shows them.
  const double high = stats::quantile_of_sorted(samples, 0.95);
  const double limit =
      std::max(samples.front(), high + std::max(high - samples.front(), 0.1 * high));
  const auto left_out = std::erase_if(samples, [&](double sample) { return sample > limit; });
  const Scale x(samples.front(), samples.back());
  const std::size_t bins = std::clamp<std::size_t>(samples.size() / 2, 16, 48);
  const auto width = static_cast<double>(bins);
  std::vector<double> counts(bins);
  for (const double sample : samples)
    ++counts[std::min(bins - 1, static_cast<std::size_t>(x(sample) * width))];
  const double tallest = std::ranges::max(counts);

  std::vector<Point> outline;
  for (std::size_t i = 0; i < bins; ++i) {
    // One outlier among thousands still gets a visible bar.
    const double height = std::max(0.02, counts[i] / tallest);
    const double left = (static_cast<double>(i) + 0.05) / width;
    const double right = left + (0.9 / width);
    if (counts[i] > 0)
      outline.insert(outline.end(), {{left, 0}, {left, height}, {right, height}, {right, 0}});
  }

  Plot plot;
  plot.y_axis({{0, "0"}, {1, results::format(tallest, "")}});
  plot.x_axis(x.ticks("s"));
  if (time.ci95) plot.box("interval", {x(time.ci95->low), 0}, {x(time.ci95->high), 1});
  plot.line("bars", outline);
  plot.segment("median", {x(time.median.count()), 0}, {x(time.median.count()), 1});
  Html key{key_entry("c0", "samples"), key_entry("median", "median")};
  if (time.ci95) key += key_entry("interval", "its 95% interval");
  if (left_out > 0) {
    key += tag("span", fmt::format("{} more {} off the scale, up to {}", left_out,
                                   left_out > 1 ? "are" : "is", results::format(Seconds(slowest))));
  }
  return figure("Distribution", plot, {key, scale_note(x)});
}

// Spreads a series between `left` and `right`. A long one is cut into stretches, of which only the
// fastest and slowest values are drawn, so that no outlier is lost.
void spread(const std::vector<double>& series, std::size_t room, double left, double right,
            const Scale& y, std::vector<Point>& points) {
  const auto add = [&](auto value) {
    const double along =
        (static_cast<double>(value - series.begin()) + 0.5) / static_cast<double>(series.size());
    points.push_back({std::lerp(left, right, along), y(*value)});
  };
  const std::size_t stretches =
      series.size() <= room ? series.size() : std::max<std::size_t>(1, room / 2);
  const auto start = [&](std::size_t i) {
    return series.begin() + static_cast<std::ptrdiff_t>(i * series.size() / stretches);
  };
  for (std::size_t i = 0; i < stretches; ++i) {
    const auto [fastest, slowest] = std::minmax_element(start(i), start(i + 1));
    add(fastest);
    if (slowest != fastest) add(slowest);
  }
}

Html timeline(const std::vector<Process>& processes, const std::vector<double>& samples) {
  const auto [least, most] = std::ranges::minmax(samples);
  double fastest_warmup = least;
  double slowest_warmup = most;
  for (const Process& process : processes) {
    for (const double time : process.warmup) {
      fastest_warmup = std::min(fastest_warmup, time);
      slowest_warmup = std::max(slowest_warmup, time);
    }
  }
  // A first call may take a thousand times as long, and would flatten all the rest.
  const double top = std::max(most, std::min(slowest_warmup, 2 * most));
  const double bottom = std::min(least, std::max(fastest_warmup, least / 2));
  const Scale y(bottom, top);

  Plot plot;
  plot.y_axis(y.ticks("s"));
  const std::size_t count = processes.size();
  const std::size_t room = most_dots / count;
  const double width = 1 / static_cast<double>(count);
  std::vector<Point> warm;
  std::vector<Point> timed;
  for (std::size_t i = 0; i < count; ++i) {
    const Process& process = processes[i];
    const double left = static_cast<double>(i) * width;
    const double start = left + (process.warmup.empty() ? 0 : 0.25 * width);
    const double right = left + (0.96 * width);
    if (start > left) plot.box("warmup", {left, 0}, {start, 1});
    spread(process.warmup, room / 3, left, start, y, warm);
    spread(process.samples, room, start, right, y, timed);
    if (i % (1 + (count / 12)) == 0) plot.x_axis({{(left + right) / 2, std::to_string(i + 1)}});
    if (process.samples.empty()) continue;
    const double median = y(stats::median(process.samples));
    plot.segment("median", {start, median}, {right, median});
  }
  plot.dots("warm", warm);
  plot.dots(timed.size() > 100 ? "c0.many" : "c0", timed);

  Html key{key_entry("c0", "samples"), key_entry("median", "each process's median")};
  std::string warmup = "warm-up";
  if (slowest_warmup > top)
    warmup += ", off the scale up to " + results::format(Seconds(slowest_warmup));
  if (fastest_warmup < bottom)
    warmup += ", off the scale down to " + results::format(Seconds(fastest_warmup));
  if (!warm.empty()) key += key_entry("warm", warmup);
  if (timed.size() < samples.size()) key += tag("span", "thinned, keeping extremes");
  return figure("Samples in order, by process", plot, {key, scale_note(y)});
}

}  // namespace

Html sample_charts(const results::Case& result) {
  std::vector<double> samples;
  for (const Process& process : result.processes)
    samples.insert(samples.end(), process.samples.begin(), process.samples.end());
  if (!result.time || samples.empty()) return {};
  return tag("div.figures",
             {histogram(*result.time, samples), timeline(result.processes, samples)});
}

}  // namespace harness::reporters::html
