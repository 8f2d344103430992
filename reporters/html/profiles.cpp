#include "html/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "html/flame_graph.hpp"
#include "html/plot.hpp"
#include "html/table.hpp"
#include "results/parts.hpp"

namespace harness::reporters::html {
namespace {

// Any plugin may have stored anything under the name.
template <class Data>
std::optional<Data> data_of(const results::Case& result, const char* name) try {
  if (result.processes.empty()) return std::nullopt;
  const auto& data = result.processes.front().data;
  if (!data || !data->contains(name)) return std::nullopt;
  return value::decode<Data>(data->at(name));
} catch (const value::FormatError&) {
  return std::nullopt;
}

Html over_time(const results::PartsOverTime& parts, const Breakdowns& breakdowns) {
  constexpr std::size_t max_bars = 1000;
  constexpr std::size_t x_ticks = 6;
  const std::size_t count = std::min(parts.seconds.size(), max_bars);
  double tallest = 0;
  for (const auto& row : parts.seconds)
    tallest = std::max(tallest, std::reduce(row.begin(), row.end()));
  if (tallest <= 0) return {};
  const Scale y(0, tallest, false);
  Plot plot;
  plot.y_axis(y.ticks("s"));
  const double width = 1 / static_cast<double>(count);
  for (std::size_t bar = 0; bar < count; ++bar) {
    const std::vector<double>& row = parts.seconds[bar];
    const double left = static_cast<double>(bar) * width;
    const std::uint64_t number = 1 + (bar * parts.samples_each);
    if (bar % (1 + (count / x_ticks)) == 0)
      plot.x_axis({{left + (width / 2), std::to_string(number)}});
    double below = 0;
    for (std::size_t part = 0; part < std::min(row.size(), parts.names.size()); ++part) {
      const double bottom = y(std::exchange(below, below + row[part]));
      if (y(below) - bottom < 0.002) continue;
      plot.box("part." + breakdowns.colour_of(parts.names[part]), {left, bottom},
               {left + (0.92 * width), y(below)},
               fmt::format("{} in step {}: {}", parts.names[part], number,
                           results::format(Seconds(row[part]))));
    }
  }
  Html key;
  for (const std::string& name : parts.names) {
    if (const std::string colour = breakdowns.colour_of(name); colour != "outside")
      key += key_entry(colour, name);
  }
  if (parts.samples_each > 1)
    key += tag("span", fmt::format("A bar is the mean of {} steps.", parts.samples_each));
  return figure("Steps over time", plot, key);
}

}  // namespace

Html profiles(const results::Results& run, const Breakdowns& breakdowns) {
  Html all;
  for (const results::Case& result : run.cases) {
    const auto parts = data_of<results::PartsOverTime>(result, "parts");
    if (!parts) continue;
    if (run.cases.size() > 1) all += tag("h3", case_label(result));
    all += over_time(*parts, breakdowns);
    Html tables;
    for (const results::Section& section : result.sections)
      tables += titled_table(section_grid(section));
    all += tag("div.blocks", tables);
    if (const auto profile = data_of<results::Profile>(result, "profile"))
      all += flame_graph(*profile,
                         [&](const std::string& name) { return breakdowns.colour_of(name); });
  }
  return all;
}

}  // namespace harness::reporters::html
