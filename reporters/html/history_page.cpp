// The pages of a history and of a bisection.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "html/findings.hpp"
#include "html/pages.hpp"
#include "html/plot.hpp"
#include "html/table.hpp"
#include "support/briefing.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters::html {
namespace {

using results::History;
using results::PastChange;

std::string chart_anchor(std::size_t series) { return fmt::format("series-{}", series + 1); }

// A note can't link to a case, since these pages have no row for each.
Html unlinked_notes(std::vector<Note> notes) {
  for (Note& note : notes) {
    if (!note.subject.name.empty())
      note.message.insert(0, std::exchange(note.subject, {}).name + ": ");
  }
  return digest(std::move(notes));
}

// `changes` are the series' own, by their positions in the history.
Html trend_chart(const History& history, std::size_t series,
                 const std::vector<std::size_t>& changes, const Briefing& briefing) {
  const results::Trend& trend = history.series[series];
  // One wild run mustn't flatten the rest, so the highest and lowest hundredth sit at the edges.
  std::vector<double> sorted = trend.values;
  std::ranges::sort(sorted);
  double low = sorted[sorted.size() / 100],
         high = sorted[sorted.size() - 1 - (sorted.size() / 100)];
  for (const std::size_t index : changes) {
    const PastChange& change = history.changes[index];
    low = std::min({low, change.before, change.after});
    high = std::max({high, change.before, change.after});
  }
  const Scale y(low, high);
  const auto x = [&](std::size_t run) {
    return (static_cast<double>(run) + 0.5) / static_cast<double>(history.runs.size());
  };
  Plot plot;
  plot.y_axis(y.ticks(trend.unit));
  const auto tick = [&](std::size_t run) {
    const results::PastRun& own = history.runs[run];
    return Tick{x(run), run_label(own).substr(0, own.git ? 7 : 10)};
  };
  const std::size_t last = history.runs.size() - 1;
  plot.x_axis({tick(last / 8), tick(last / 2), tick(last - (last / 8))});
  std::vector<Point> points;
  points.reserve(trend.runs.size());
  for (std::size_t i = 0; i < trend.runs.size(); ++i)
    points.push_back({x(trend.runs[i]), y(trend.values[i])});
  plot.dots(points.size() > 60 ? "many.c0" : "c0", points);

  Html key = key_entry("c0", "a run");
  std::vector<Point> levels;
  for (const std::size_t index : changes | std::views::reverse) {
    const PastChange& change = history.changes[index];
    if (levels.empty()) levels.push_back({points.front().x, y(change.before)});
    levels.insert(levels.end(),
                  {{x(change.previous_run), y(change.before)}, {x(change.run), y(change.after)}});
  }
  if (!levels.empty()) {
    levels.push_back({points.back().x, levels.back().y});
    plot.line("curve.median", levels);
    key += key_entry("median", "the levels");
  }
  for (const std::size_t index : changes) {
    const PastChange& change = history.changes[index];
    const Grid::Row& row = briefing.grid.rows[index];
    plot.link(briefing.tones[index], {x(change.run), y(change.after)}, anchor_of(index),
              fmt::format("{} {} at {}", row[2], row[1], row[4]));
  }
  if (y.is_logarithmic()) key += tag("span", "logarithmic");
  if (sorted.front() < low || sorted.back() > high) key += tag("span", "outliers are at the edge");
  return tag("div", {{"id", chart_anchor(series)}}, figure(trend_label(trend), plot, key));
}

// Those with a change first, then every other time, and the rest behind a fold.
Html trend_charts(const History& history, const Briefing& briefing) {
  std::vector<std::vector<std::size_t>> changes(history.series.size());
  for (std::size_t index = 0; index < history.changes.size(); ++index)
    changes[history.changes[index].series].push_back(index);
  std::vector<Html> changed, times, others;
  for (std::size_t series = 0; series < changes.size(); ++series) {
    std::vector<Html>& unchanged = history.series[series].metric == "time" ? times : others;
    (changes[series].empty() ? unchanged : changed)
        .push_back(trend_chart(history, series, changes[series], briefing));
  }
  std::ranges::move(times, std::back_inserter(changed));
  const std::size_t shown = changed.size();
  std::ranges::move(others, std::back_inserter(changed));
  return first_few(changed, shown, "of memory and counters that didn't change",
                   "div.figures.curves");
}

Document document_around(const Briefing& briefing, std::vector<Chapter> chapters) {
  return {briefing.title, {{briefing.answer, briefing.tone}}, briefing.facts, std::move(chapters)};
}

}  // namespace

Document document_of(const History& history) {
  const Briefing briefing = briefing_of(history);
  Table changes{.grid = briefing.grid, .rows_shown = 50};
  for (std::size_t index = 0; index < history.changes.size(); ++index) {
    const PastChange& change = history.changes[index];
    const Html files = fact_list({{"Last before", history.runs[change.previous_run].file},
                                  {"First after", history.runs[change.run].file}});
    changes.parts.push_back(
        {.anchor = anchor_of(index),
         .tone = briefing.tones[index],
         .marks = {" ", tag("a", {{"href", '#' + chart_anchor(change.series)}}, "chart")},
         .details = {change.bisect ? tag("pre", *change.bisect) : Html(), files}});
  }
  const Html list = {tag("p.hint", "A row opens to the command that would pin its change down."),
                     table(changes)};
  return document_around(briefing, {{"cases", "Changes", history.changes.empty() ? Html() : list},
                                    {"findings", "Findings", unlinked_notes(briefing.notes)},
                                    {"charts", "Charts", trend_charts(history, briefing)}});
}

Document document_of(const results::Bisection& bisection) {
  const Briefing briefing = briefing_of(bisection);
  Html culprits;
  for (const results::Bisected& one : bisection.cases) {
    for (const results::BisectionStep& step : one.steps) {
      if (!step.culprits || step.culprits->empty() || step.range.empty()) continue;
      culprits += {tag("h3", one.id + " in " + commit_text({step.range.back()})),
                   table({.grid = culprit_grid(*step.culprits)})};
    }
  }
  return document_around(briefing,
                         {{"commits", "Commits", table({.grid = briefing.grid, .rows_shown = 50})},
                          {"findings", "Findings", unlinked_notes(briefing.notes)},
                          {"culprits", "Culprits", culprits}});
}

}  // namespace harness::reporters::html
