#include "support/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace harness::reporters {
namespace {

using results::Compared;

// The change, its interval, and the two sides.
std::vector<Cell> change_cells(const results::Change& change, const std::string& unit) {
  const auto side = [&](const std::optional<double>& number) {
    return Cell{number ? results::format(*number, unit) : "", number};
  };
  Cell interval;
  if (const auto& ci = change.ci)
    interval = {signed_percent(ci->low) + " to " + signed_percent(ci->high), ci->half_width()};
  return {{change.ratio ? signed_percent(*change.ratio) : "", change.ratio},
          interval,
          side(change.before),
          side(change.after)};
}

std::size_t uncompared_count(const results::Comparison& comparison) {
  std::set<std::string> ids;
  for (const Compared& compared : comparison.cases) {
    if (compared.uncompared) ids.insert(compared.id);
  }
  return ids.size();
}

std::string side_text(const results::Side& side) {
  std::string text = side.source;
  if (!side.date.empty()) text += ", " + side.date;
  if (side.git) text += ", commit " + commit_text(*side.git);
  return text;
}

std::string layouts_text(const results::Comparison& comparison) {
  std::multiset<std::uint64_t> counts;
  for (const Compared& compared : comparison.cases) {
    if (compared.layouts) counts.insert(*compared.layouts);
  }
  if (counts.empty()) return "";
  const std::size_t fixed = counts.count(1);
  if (fixed == counts.size())
    return "a verdict covers one layout of each side's code, as it was linked";
  if (fixed > 0)
    return fmt::format(
        "the code was relinked for each pair, but {} of the verdicts cover one layout", fixed);
  return fmt::format("the code was relinked for each pair, so a verdict covers {} layouts{}",
                     *counts.begin(), counts.size() > 1 ? " or more" : "");
}

}  // namespace

std::string signed_percent(double ratio) {
  if (ratio >= 100) return fmt::format("×{:.3g}", ratio);
  return (ratio >= 1 ? "+" : "") + results::format(Ratio{ratio - 1});
}

std::string verdict_text(const Compared& compared) {
  if (compared.must_equal == true && compared.verdict == results::Verdict::slower) return "differs";
  if (compared.metric != "time" && compared.verdict == results::Verdict::slower) return "worse";
  if (compared.metric != "time" && compared.verdict == results::Verdict::faster) return "better";
  return value::name_of(compared.verdict);
}

const results::Change& deciding(const Compared& compared) {
  return compared.by_mean && compared.mean ? *compared.mean : compared.change;
}

std::vector<Fact> comparison_facts(const results::Comparison& comparison) {
  std::vector<Fact> facts{{"Base", side_text(comparison.before)},
                          {"New", side_text(comparison.after)}};
  std::ranges::move(machine_facts(comparison), std::back_inserter(facts));
  std::set<double> levels;
  for (const Compared& compared : comparison.cases) {
    if (compared.change.ci) levels.insert(compared.confidence);
  }
  if (!levels.empty()) {
    facts.push_back(
        {"Intervals", fmt::format("{:.6g}%{}, corrected for the number of tests",
                                  100 * *levels.begin(), levels.size() > 1 ? " or more" : "")});
  }
  std::set<std::uint64_t> calls;
  for (const Compared& compared : comparison.cases) {
    if (compared.verdict == results::Verdict::same && compared.calls) calls.insert(*compared.calls);
  }
  if (!calls.empty()) {
    facts.push_back(
        {"Covers", fmt::format("`same` holds for {}{} calls in a row, and not for a rarer stall",
                               calls.size() > 1 ? "at least " : "", *calls.begin())});
  }
  if (std::string text = layouts_text(comparison); !text.empty())
    facts.push_back({"Layouts", std::move(text)});
  return facts;
}

std::string doubt_about(const results::Comparison& comparison) {
  const std::vector<Compared>& cases = comparison.cases;
  if (std::ranges::count(cases, results::Verdict::inconclusive, &Compared::verdict) > 0)
    return "is undecided";
  const auto has_both = [](const Compared& one) { return one.change.before && one.change.after; };
  if (!cases.empty() && std::ranges::none_of(cases, has_both)) return "nothing was compared";
  return uncompared_count(comparison) > 0 ? "not for every case" : "";
}

std::string gate_line(const results::Comparison& comparison) {
  std::map<std::pair<results::Verdict, std::string>, std::size_t> counts;
  std::size_t errors = 0;
  for (const Compared& compared : comparison.cases) {
    ++counts[{compared.verdict, verdict_text(compared)}];
    errors += std::ranges::count(compared.findings, results::Severity::error,
                                 &results::Finding::severity);
  }
  const bool fails = std::ranges::any_of(comparison.cases, &Compared::fails);
  std::string line = fails ? "The gate fails: " : "The gate passes: ";
  if (const std::string doubt = doubt_about(comparison); !fails && !doubt.empty())
    line = "The gate passes, but " + doubt + ": ";
  if (!comparison.complete) line = "Interrupted: ";
  line += counts_text(counts);
  if (errors > 0) line += fmt::format(", with {} error{}", errors, errors > 1 ? "s" : "");
  if (const std::size_t count = uncompared_count(comparison); count > 0)
    line += fmt::format("; {} {} not compared like for like", count,
                        count > 1 ? "cases were" : "case was");
  return line;
}

std::string compared_label(const Compared& compared) {
  return fmt::format("{}{}{}", compared.id, compared.metric == "time" ? "" : ": " + compared.metric,
                     compared.sample_input ? " (sample)" : "");
}

std::string change_text(const Compared& compared) {
  const auto& ratio = deciding(compared).ratio;
  return ratio ? (compared.by_mean ? "mean " : "") + signed_percent(*ratio) : "";
}

std::string explanation(const Compared& compared) {
  constexpr std::size_t most_ranges = 8;
  std::vector<std::string> moved;
  for (const auto& [name, change] : compared.ranges) {
    if (moved.size() == most_ranges) break;
    moved.push_back(
        fmt::format("{} {}", name, change.ratio ? signed_percent(*change.ratio) : "is new"));
  }
  std::vector<std::string> all{compared.reason, fmt::to_string(fmt::join(moved, ", "))};
  if (const auto& why = compared.uncompared;
      why && *why != compared.reason && compared.verdict != results::Verdict::slower)
    all.insert(all.begin(), *why);
  if (const auto& culprits = compared.culprits; culprits && !culprits->empty())
    all.push_back(first_culprit_text(culprits->front()));
  std::erase(all, "");
  return fmt::to_string(fmt::join(all, "; "));
}

std::string first_culprit_text(const results::Culprit& culprit) {
  return fmt::format("the first culprit is {}, from {} to {}", culprit_label(culprit),
                     results::format(Seconds(culprit.before)),
                     results::format(Seconds(culprit.after)));
}

std::string culprit_label(const results::Culprit& culprit) {
  return culprit.within ? fmt::format("{}, in {}", culprit.name, *culprit.within) : culprit.name;
}

Grid culprit_grid(const std::vector<results::Culprit>& culprits) {
  Grid grid{.header = {"Culprit", "Kind", "Added", "Base", "New"},
            .right_aligned = {false, false, true, true, true}};
  const auto cell = [](double time) { return Cell{results::format(Seconds(time)), time}; };
  for (const results::Culprit& culprit : culprits) {
    grid.add({{culprit_label(culprit)},
              {culprit.kind},
              cell(culprit.after - culprit.before),
              cell(culprit.before),
              cell(culprit.after)});
  }
  return grid;
}

std::vector<Compared> by_urgency(const results::Comparison& comparison) {
  std::vector<Compared> cases = comparison.cases;
  std::ranges::stable_partition(cases, &Compared::fails);
  return cases;
}

Grid verdict_grid(const std::vector<Compared>& cases) {
  Grid grid{.header = {"Case", "Verdict", "Change", "Interval", "Base", "New", "Threshold"},
            .right_aligned = {false, false, true, true, true, true, true}};
  const bool has_pairs =
      std::ranges::any_of(cases, [](const Compared& one) { return one.pairs.has_value(); });
  if (has_pairs) {
    grid.header.insert(grid.header.end(), {"Pairs", "Calls"});
    grid.right_aligned.insert(grid.right_aligned.end(), 2, true);
  }
  for (const Compared& compared : cases) {
    const results::Change& change = deciding(compared);
    std::vector<Cell> row = change_cells(change, compared.unit);
    row[0].text = change_text(compared);
    row.insert(row.begin(), {{compared_label(compared)}, {verdict_text(compared)}});
    row.push_back(change.after
                      ? Cell{results::format(compared.threshold), compared.threshold.fraction}
                      : Cell{});
    for (const auto& count : {compared.pairs, compared.calls}) {
      if (count && has_pairs) row.push_back({std::to_string(*count), static_cast<double>(*count)});
    }
    grid.add(std::move(row));
  }
  return grid;
}

std::vector<results::RangeChange> parts(const Compared& compared) {
  std::vector<results::RangeChange> all;
  if (compared.change.before || compared.change.after)
    all.push_back({compared.metric == "time" ? "Typical time" : compared.metric, compared.change});
  if (compared.mean) all.push_back({"Mean time", *compared.mean});
  if (compared.long_run) all.push_back({"In a long run", compared.long_run->change});
  for (const auto& [name, change] : compared.ranges) all.push_back({"Range " + name, change});
  return all;
}

Grid parts_grid(const Compared& compared) {
  Grid grid{.header = {"Figure", "Change", "Interval", "Base", "New"},
            .right_aligned = {false, true, true, true, true}};
  for (const auto& [name, change] : parts(compared)) {
    std::vector<Cell> row = change_cells(change, compared.unit);
    row.insert(row.begin(), Cell{name});
    grid.add(std::move(row));
  }
  return grid;
}

}  // namespace harness::reporters
