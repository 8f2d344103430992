#include <fmt/format.h>

#include <algorithm>

#include "html/breakdown.hpp"
#include "html/curves.hpp"
#include "html/findings.hpp"
#include "html/machines.hpp"
#include "html/pages.hpp"
#include "html/profiles.hpp"
#include "html/relatives.hpp"
#include "html/samples.hpp"
#include "html/table.hpp"
#include "support/relative.hpp"

namespace harness::reporters::html {
namespace {

using results::Case;
using results::Results;
using results::Status;

Html slowest(const Results& run, const Breakdowns& breakdowns) {
  constexpr std::size_t most = 6;
  std::vector<std::pair<double, std::size_t>> timed;
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    if (const auto& time = run.cases[i].time) timed.emplace_back(time->median.count(), i);
  }
  std::ranges::stable_sort(timed, std::greater{}, [](const auto& one) { return one.first; });
  timed.resize(std::min(timed.size(), most));
  Html items;
  for (const auto& [median, index] : timed) {
    const Case& result = run.cases[index];
    items +=
        tag("li", {tag("a", {{"href", '#' + anchor_of(index)}}, case_label(result)),
                   tag("b", headline(result)),
                   breakdowns.bar(result, median > 0 ? median / timed.front().first : 0, false),
                   tag("div.key", breakdowns.largest(result, 3))});
  }
  return items.empty() ? items : tag("ol", items);
}

// The checks that have something against the case, which its row can then be filtered by.
Html marks(const Case& result) {
  Html all;
  std::vector<std::string> seen;
  for (const auto& [check, severity, message] : result.findings) {
    const std::string name = check.empty() ? value::name_of(severity) : check;
    if (severity == results::Severity::info || std::ranges::count(seen, name) > 0) continue;
    all += Html{" ", tag("span.badge." + value::name_of(severity), {{"title", message}}, name)};
    seen.push_back(name);
  }
  return all;
}

Html details(const Case& result, const Breakdowns& breakdowns) {
  Html tables;
  if (result.time) tables += titled_table(statistics(*result.time));
  for (const Grid& grid : case_grids(result)) tables += titled_table(grid);
  return {note_list(notes_of(result)), sample_charts(result), breakdowns.stack(result),
          tag("div.blocks", tables), fact_list(case_facts(result))};
}

Html case_table(const Results& run, const Breakdowns& breakdowns) {
  if (run.cases.empty()) return {};
  Table content{.grid = overview(run), .rows_shown = 50};
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    const Case& result = run.cases[i];
    if (!result.ranges.empty()) content.picture_heading = "Ranges";
    content.parts.push_back(
        {.anchor = anchor_of(i),
         .tone = result.status == Status::ok ? "" : tone_of(result.status),
         .marks = marks(result),
         .picture = result.ranges.empty() ? Html() : breakdowns.bar(result, 1, true),
         .details = details(result, breakdowns)});
  }
  return {tag("p.hint",
              "Times are per iteration, and the interval is the median's, over processes. "
              "Open a case for its samples and details."),
          table(content)};
}

Html sample_input_note(const Results& run) {
  const auto count = std::ranges::count_if(
      run.cases, [](const Case& one) { return one.sample_input.has_value(); });
  if (count == 0) return {};
  return tag("p.hint", "(sample) marks a case that ran on generated input, not on yours.");
}

std::string verdict_of(const Results& run, const std::vector<Note>& notes) {
  std::string verdict = (run.complete ? "" : "Interrupted: ") + tally(run);
  std::string_view joint = ", with";
  for (const char* severity : {"error", "warning"}) {
    const auto count = std::ranges::count(notes, severity, &Note::kind);
    if (count == 0) continue;
    verdict += fmt::format("{} {} {}{}", joint, count, severity, count > 1 ? "s" : "");
    joint = " and";
  }
  return verdict;
}

std::string tone_of_run(const Results& run, const std::vector<Note>& notes) {
  if (std::ranges::count(notes, "error", &Note::tone) > 0) return "error";
  return !run.complete || std::ranges::count(notes, "warning", &Note::tone) > 0 ? "warning"
                                                                                : "good";
}

// The first sentence of each analyzer's conclusion or, with none, each ratio if there are few.
std::vector<Banner> conclusions_of(const Results& run, const std::vector<Note>& notes) {
  constexpr std::size_t max_banners = 3;
  std::vector<Banner> banners;
  for (const Note& note : notes) {
    if (note.tone != "conclusion" || banners.size() == max_banners) continue;
    const std::string line = note.message.substr(0, note.message.find('\n'));
    const std::size_t stop = line.find(". ");
    banners.push_back({stop == std::string::npos ? line : line.substr(0, stop + 1), "conclusion"});
  }
  if (!banners.empty()) return banners;
  for (const Case& result : run.cases) {
    if (result.relative)
      banners.push_back({result.id + ": " + relative_sentence(*result.relative), "conclusion"});
  }
  return banners.size() <= max_banners ? banners : std::vector<Banner>{};
}

}  // namespace

Document document_of(const Results& run) {
  const Breakdowns breakdowns(run);
  const std::vector<Note> notes = notes_of(run);
  std::vector<std::string> anchors(run.cases.size());
  for (std::size_t i = 0; i < anchors.size(); ++i) anchors[i] = anchor_of(i);
  Html ranking = slowest(run, breakdowns);
  if (!ranking.empty()) ranking += sample_input_note(run);
  Html analysis;
  for (const results::Section& section : run.sections)
    analysis += titled_table(section_grid(section));
  const Grid used = software(run);
  const std::string& title = run.title.empty() ? run.suite : run.title;
  // The count of cases leads only if something failed, or if there is nothing else to say.
  std::vector<Banner> banners = conclusions_of(run, notes);
  std::vector<Fact> facts = run_facts(run);
  const Banner count{verdict_of(run, notes), tone_of_run(run, notes)};
  if (banners.empty() || count.tone == "error" || !run.complete) {
    banners.insert(banners.begin(), count);
  } else {
    facts.insert(facts.begin(), {"Cases", count.text});
  }
  return {.title = title.empty() ? "Results" : title,
          .banners = banners,
          .facts = facts,
          .chapters = {
              {"findings", "Findings", digest(notes)},
              {"relative", "Relative", relatives(run)},
              {"profile", "Profile", profiles(run, breakdowns)},
              {"slowest", "Slowest", ranking},
              {"cases", "Cases", case_table(run, breakdowns)},
              {"analysis", "Analysis", analysis.empty() ? analysis : tag("div.blocks", analysis)},
              {"curves", "Curves", curves(run, anchors)},
              {"machine", "Machine", machines(run)},
              {"software", "Software", used.rows.empty() ? Html() : table({used})}}};
}

}  // namespace harness::reporters::html
