#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "html/findings.hpp"
#include "html/flame_graph.hpp"
#include "html/machines.hpp"
#include "html/pages.hpp"
#include "html/plot.hpp"
#include "html/table.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters::html {
namespace {

using results::Change;
using results::Compared;
using results::Verdict;

std::string verdict_tone(const Compared& compared) {
  if (compared.verdict == Verdict::faster) return "good";
  if (compared.verdict == Verdict::same) return "info";
  if (compared.fails) return "error";
  return compared.verdict == Verdict::added || compared.verdict == Verdict::skipped ? "info"
                                                                                    : "warning";
}

// Those that fail the gate, then the others by verdict with `same` last, and the largest first.
std::vector<Compared> in_reading_order(std::vector<Compared> cases) {
  std::ranges::stable_sort(cases, {}, [](const Compared& one) {
    return std::tuple(!one.fails, one.verdict == Verdict::same, one.verdict,
                      -std::abs(deciding(one).ratio.value_or(1) - 1));
  });
  return cases;
}

// Ratios on one scale, which has no change in the middle.
class Ratios {
 public:
  // It stops at twice the base, or one huge change would hide every threshold.
  void include(const Change& change, Ratio threshold) {
    if (!change.ratio) return;
    const double size = std::abs(*change.ratio - 1);
    const double spread =
        change.ci ? std::min(change.ci->half_width(), size + threshold.fraction) : 0;
    for (const double round : {0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1.0}) {
      reach_ = std::max(reach_, round);
      if (round >= std::max(2 * threshold.fraction, size + spread)) break;
    }
  }

  [[nodiscard]] Html heading() const {
    return tag("div.ends", {tag("span", signed_percent(1 - reach_)), tag("span", "0"),
                            tag("span", signed_percent(1 + reach_))});
  }

  [[nodiscard]] Html picture(const Change& change, Ratio threshold, const std::string& tone) const {
    if (!change.ratio) return {};
    Plot plot;
    plot.box("threshold", {at(1 - threshold.fraction), 0}, {at(1 + threshold.fraction), 1});
    plot.segment("zero", {0.5, 0}, {0.5, 1});
    if (change.ci) plot.segment("whisker", {at(change.ci->low), 0.5}, {at(change.ci->high), 0.5});
    if (std::abs(*change.ratio - 1) <= reach_) plot.dots("estimate", {{at(*change.ratio), 0.5}});
    const auto [low, high] = change.ci.value_or(stats::Interval{*change.ratio, *change.ratio});
    if (low < 1 - reach_) plot.line("curve", {{0.02, 0.75}, {0, 0.5}, {0.02, 0.25}});
    if (high > 1 + reach_) plot.line("curve", {{0.98, 0.75}, {1, 0.5}, {0.98, 0.25}});
    return plot.svg("ratio." + tone,
                    fmt::format("{} against a threshold of {}", signed_percent(*change.ratio),
                                results::format(threshold)));
  }

 private:
  [[nodiscard]] double at(double ratio) const {
    return std::clamp(0.5 + ((ratio - 1) / reach_ / 2), 0.0, 1.0);
  }

  double reach_ = 0.02;
};

// "+7.1%, from 1.00 ms to 1.07 ms: backward +18.0%".
std::string account(const Compared& compared) {
  const Change& change = deciding(compared);
  std::string text = change_text(compared);
  if (change.before && change.after) {
    text += fmt::format("{}from {} to {}", text.empty() ? "" : ", ",
                        results::format(*change.before, compared.unit),
                        results::format(*change.after, compared.unit));
  }
  const std::string why = explanation(compared);
  return text + (text.empty() || why.empty() ? "" : ": ") + why;
}

std::vector<Note> comparison_notes(const Compared& compared, const Subject& subject = {}) {
  std::vector<Note> notes;
  if (compared.verdict != Verdict::same || !compared.reason.empty() || subject.name.empty())
    notes.push_back(
        {verdict_tone(compared), verdict_text(compared), "", account(compared), subject});
  for (const results::Finding& finding : compared.findings)
    notes.push_back(note_of(finding, subject));
  return notes;
}

Html details(const Compared& compared) {
  const std::vector<results::RangeChange> changes = parts(compared);
  Ratios ratios;
  for (const auto& [name, change] : changes) ratios.include(change, compared.threshold);
  Table content{.grid = parts_grid(compared), .picture_heading = ratios.heading()};
  for (const auto& [name, change] : changes)
    content.parts.push_back({.picture = ratios.picture(change, compared.threshold, "info")});
  std::vector<Fact> facts;
  if (compared.sample_input) facts.push_back({"Sample input", *compared.sample_input});
  if (compared.machine) facts.push_back({"Host", compared.machine->host});
  return {note_list(comparison_notes(compared)), changes.empty() ? Html() : table(content),
          fact_list(facts)};
}

Html case_table(const std::vector<Compared>& cases) {
  if (cases.empty()) return {};
  Ratios ratios;
  for (const Compared& compared : cases) ratios.include(deciding(compared), compared.threshold);
  Table content{.grid = verdict_grid(cases), .picture_heading = ratios.heading(), .rows_shown = 50};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Compared& compared = cases[i];
    const bool has_error = std::ranges::count(compared.findings, results::Severity::error,
                                              &results::Finding::severity) > 0;
    content.parts.push_back(
        {.anchor = anchor_of(i),
         .tone = verdict_tone(compared),
         .marks = has_error ? Html{" ", tag("span.badge.error", "error")} : Html(),
         .picture = ratios.picture(deciding(compared), compared.threshold, verdict_tone(compared)),
         .details = details(compared)});
  }
  return {tag("p.hint",
              "The dot is the change from base to new, the line its interval, and the "
              "band the threshold. An arrow goes off the scale."),
          table(content)};
}

Html culprits(const std::vector<Compared>& cases) {
  Html all;
  for (const Compared& compared : cases) {
    if (!compared.flame_graph) continue;
    all += tag("h3", compared_label(compared));
    if (const auto& found = compared.culprits; found && !found->empty())
      all += table({.grid = culprit_grid(*found)});
    all += differential_flame_graph(*compared.flame_graph);
  }
  return all;
}

std::string verdict_tone(const results::Comparison& comparison) {
  if (std::ranges::any_of(comparison.cases, &Compared::fails)) return "error";
  return comparison.complete && doubt_about(comparison).empty() ? "good" : "warning";
}

}  // namespace

Document document_of(const results::Comparison& comparison) {
  const std::vector<Compared> cases = in_reading_order(comparison.cases);
  std::vector<Note> notes;
  notes.reserve(comparison.findings.size());
  for (const results::Finding& finding : comparison.findings) notes.push_back(note_of(finding));
  for (std::size_t i = 0; i < cases.size(); ++i)
    std::ranges::move(comparison_notes(cases[i], {compared_label(cases[i]), i}),
                      std::back_inserter(notes));
  return {.title = comparison.title.empty() ? "Comparison" : comparison.title,
          .banners = {{gate_line(comparison), verdict_tone(comparison)}},
          .facts = comparison_facts(comparison),
          .chapters = {{"findings", "Findings", digest(notes)},
                       {"culprits", "Culprits", culprits(cases)},
                       {"cases", "Cases", case_table(cases)},
                       {"machine", "Machine", machines(comparison)}}};
}

}  // namespace harness::reporters::html
