#include "support/briefing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

using results::BisectionStep;
using results::PastChange;

std::string abbreviated(const std::string& commit) { return commit_text({commit}); }

std::string with_metric(const std::string& id, const std::string& metric) {
  return metric == "time" ? id : id + ": " + metric;
}

std::string plural(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Cell ratio_cell(const std::optional<double>& ratio) {
  return {ratio ? signed_percent(*ratio) : "", ratio};
}

std::string place_of(const BisectionStep& step) {
  if (step.culprit) return abbreviated(*step.culprit);
  if (step.range.empty()) return "none";
  return fmt::format("{}..{}", abbreviated(step.after), abbreviated(step.range.back()));
}

std::string account_of(const BisectionStep& step) {
  std::vector<std::string> parts;
  if (!step.culprit && !step.range.empty())
    parts.push_back(
        fmt::format("it is in the {} of {}", plural(step.range.size(), "commit"), place_of(step)));
  if (step.merged_by)
    parts.push_back(
        fmt::format("{} came in with the merge {}", place_of(step), abbreviated(*step.merged_by)));
  if (!step.reason.empty()) parts.push_back(step.reason);
  if (step.culprits && !step.culprits->empty())
    parts.push_back(
        fmt::format("in {} {}", place_of(step), first_culprit_text(step.culprits->front())));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string answer_of(const results::Bisection& bisection) {
  if (!bisection.complete) return "Interrupted";
  std::vector<std::string> culprits;
  bool has_range = false;
  for (const results::Bisected& one : bisection.cases) {
    for (const BisectionStep& step : one.steps) {
      has_range = has_range || !step.culprit;
      const std::string named = fmt::format("{} ({})", place_of(step), step.subject);
      if (step.culprit && std::ranges::count(culprits, named) == 0) culprits.push_back(named);
    }
  }
  if (culprits.empty())
    return has_range ? "The change is real, but no one commit is named"
                     : "No commit is named, since no case was shown to have changed that way";
  return fmt::format("{} {}{}", culprits.size() > 1 ? "The culprits are" : "The culprit is",
                     fmt::join(culprits, ", "),
                     has_range ? ", and another change is in a range" : "");
}

std::string tone_of(const PastChange& change) {
  if (change.fails) return "error";
  if (!change.is_worse) return "info";
  return *change.is_worse ? "warning" : "good";
}

std::string verdict_of(const PastChange& change) {
  std::string word = change.after > change.before ? "rose" : "fell";
  if (change.is_worse) word = *change.is_worse ? "worse" : "better";
  if (change.metric == "time") word = change.after > change.before ? "slower" : "faster";
  return change.kind == results::ChangeKind::creep ? word + ", by a creep" : word;
}

}  // namespace

std::string trend_label(const results::Trend& trend) {
  return with_metric(trend.id, trend.metric) +
         (trend.apart.empty() ? "" : " (" + trend.apart + ')');
}

std::string run_label(const results::PastRun& run) {
  if (run.git) return abbreviated(run.git->commit);
  return run.date.empty() ? run.file : run.date;
}

Briefing briefing_of(const results::Bisection& bisection) {
  Briefing briefing{
      .title = bisection.title.empty() ? "Bisection" : bisection.title,
      .answer = answer_of(bisection),
      .tone = bisection.complete ? "conclusion" : "warning",
      .facts = {{"Good", abbreviated(bisection.good)},
                {"Bad", abbreviated(bisection.bad)},
                {"Tried", plural(bisection.built.size(), "commit")}},
      .grid = {.header = {"Case", "Commit", "Change", "Interval", "End to end", "Subject"},
               .right_aligned = {false, false, true, true, true, false}}};
  if (bisection.machine) briefing.facts.push_back({"Machine", machine_text(*bisection.machine)});
  for (const results::Finding& finding : bisection.findings)
    briefing.notes.push_back(note_of(finding));
  for (const results::Bisected& one : bisection.cases) {
    const std::string label = with_metric(one.id, one.metric);
    for (const BisectionStep& step : one.steps.empty() ? std::vector{one.largest} : one.steps) {
      const auto& ci = step.ci;
      briefing.grid.add({{label},
                         {place_of(step)},
                         ratio_cell(step.ratio),
                         {ci ? signed_percent(ci->low) + " to " + signed_percent(ci->high) : ""},
                         ratio_cell(one.total.ratio),
                         {step.subject}});
      const char* const tone = one.steps.empty() ? "info" : "warning";
      briefing.tones.emplace_back(tone);
      const std::string account = account_of(step);
      if (!account.empty() && one.verdict != results::Verdict::same)
        briefing.notes.push_back({tone, value::name_of(one.verdict), "", account, {label}});
    }
  }
  return briefing;
}

Briefing briefing_of(const results::History& history) {
  const std::vector<PastChange>& changes = history.changes;
  Briefing briefing{.title = history.title,
                    .answer = "No change was found",
                    .tone = "good",
                    .grid = {.header = {"Case", "Verdict", "Change", "Last before", "First after",
                                        "Before", "After"},
                             .right_aligned = {false, false, true, false, false, true, true}}};
  if (const auto& runs = history.runs; !runs.empty()) {
    briefing.facts = {{"Runs", fmt::format("{}, by {}, from {} to {}", runs.size(), history.order,
                                           run_label(runs.front()), run_label(runs.back()))}};
  }
  const std::size_t worse = std::ranges::count(changes, true, &PastChange::is_worse);
  if (!changes.empty())
    briefing.answer = fmt::format("{}, {} for the worse", plural(changes.size(), "change"), worse);
  if (worse > 0) briefing.tone = "warning";
  if (const auto recent = std::ranges::count(changes, true, &PastChange::fails); recent > 0) {
    briefing.answer = fmt::format("The gate fails: {}, {} of them recent", briefing.answer, recent);
    briefing.tone = "error";
  }
  for (const results::Finding& finding : history.findings)
    briefing.notes.push_back(note_of(finding));
  for (const PastChange& change : changes) {
    const results::Trend& trend = history.series[change.series];
    const auto run_cell = [&](std::size_t run) { return Cell{run_label(history.runs[run]), run}; };
    briefing.grid.add({{trend_label(trend)},
                       {verdict_of(change)},
                       ratio_cell(change.ratio),
                       run_cell(change.previous_run),
                       run_cell(change.run),
                       {results::format(change.before, trend.unit), change.before},
                       {results::format(change.after, trend.unit), change.after}});
    briefing.tones.push_back(tone_of(change));
    briefing.commands.push_back(change.bisect.value_or(""));
    if (!change.note.empty()) {
      briefing.notes.push_back(
          {"info",
           "info",
           "",
           fmt::format("at {}, {}", run_label(history.runs[change.run]), change.note),
           {trend_label(trend)}});
    }
  }
  return briefing;
}

}  // namespace harness::reporters
