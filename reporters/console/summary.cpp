#include "console/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "console/digest.hpp"
#include "console/screen.hpp"
#include "support/notes.hpp"
#include "support/relative.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

using base::one_line;

std::string more(std::string_view what, std::size_t count) {
  return fmt::format("and {} more {}, in the Markdown, HTML and JSON reports", count, what);
}

Ink ink_for(const std::string& tone) {
  static const std::map<std::string, Ink> inks{{"error", Ink::red},
                                               {"conclusion", Ink::green},
                                               {"good", Ink::green},
                                               {"warning", Ink::yellow},
                                               {"info", Ink::cyan}};
  return inks.at(tone);
}

void show(Screen& screen, const Note& note) {
  std::string subject = note.subject.name;
  if (!note.check.empty()) subject += fmt::format("{}[{}]", subject.empty() ? "" : " ", note.check);
  screen.note(ink_for(note.tone), note.tone == "conclusion" ? note.tone : note.kind, subject,
              note.message + '\n' + note.output);
}

// What many cases are warned of is shown for the first of them, so that it hides nothing else.
void show_group(Screen& screen, std::vector<Note> group) {
  constexpr std::size_t max_cases = 2;
  std::vector<std::string> cases;
  for (const Note& note : group) {
    if (cases.empty() || cases.back() != note.subject.name) cases.push_back(note.subject.name);
  }
  // A failure's or a skipped case's note has no check, and only its message tells it from others.
  const Note& first = group.front();
  const bool folds = cases.size() > max_cases && !first.is_urgent() && !first.check.empty();
  if (folds)
    std::erase_if(group, [&](const Note& note) { return note.subject.name != cases.front(); });
  for (const Note& note : without_repeats(group)) show(screen, note);
  if (folds) screen.aside(more("cases like this", cases.size() - 1));
}

void show_details(Screen& screen, const results::Case& result, const Style& style) {
  constexpr std::size_t max_rows = 30;
  screen.heading(case_label(result));
  screen.facts(2, case_facts(result));
  for (Grid& grid : case_grids(result)) {
    const std::size_t left_out = grid.rows.size() - std::min(grid.rows.size(), max_rows);
    grid.rows.resize(grid.rows.size() - left_out);
    screen.line(2, style.paint(Ink::dim, one_line(grid.title) + ':'));
    screen.table(4, grid);
    if (left_out > 0) screen.aside(more("rows", left_out));
  }
}

void show_files(Screen& screen, const std::vector<std::string>& files) {
  if (!files.empty()) screen.facts(0, {{"Reports", fmt::to_string(fmt::join(files, ", "))}});
}

void show_ranking(Screen& screen, const results::Results& results, const Style& style) {
  const std::vector<std::string> sentences = ranking_of(results);
  if (!sentences.empty()) screen.blank();
  for (const std::string& text : sentences) screen.line(0, style.paint(Ink::bold, one_line(text)));
}

bool has_details(const results::Results& results) {
  return !results.sections.empty() || std::ranges::any_of(results.cases, [](const auto& one) {
    return !one.counters.empty() || !one.ranges.empty() || !one.sections.empty();
  });
}

}  // namespace

std::string console_summary(const results::Comparison& comparison,
                            const std::vector<std::string>& files, const Style& style) {
  const std::vector<results::Compared> cases = by_urgency(comparison);
  std::vector<Ink> inks;
  inks.reserve(cases.size());
  for (const results::Compared& compared : cases) inks.push_back(ink_of(compared));

  Screen screen(style);
  screen.heading(comparison.title);
  screen.facts(0, comparison_facts(comparison));
  screen.blank();
  screen.fitted_table(verdict_grid(cases), inks);
  screen.blank();
  for (const results::Finding& finding : comparison.findings) show(screen, note_of(finding));
  std::vector<Note> notes;
  for (const results::Compared& compared : cases) {
    if (const std::string why = explanation(compared); !why.empty()) {
      const char* tone = compared.verdict == results::Verdict::faster ? "good" : "warning";
      notes.push_back({compared.fails ? "error" : tone,
                       verdict_text(compared),
                       "",
                       why,
                       {compared_label(compared)}});
    }
    for (const results::Finding& finding : compared.findings)
      notes.push_back(note_of(finding, {compared.id}));
  }
  for (const Note& note : without_repeats(notes)) show(screen, note);
  screen.blank();
  show_files(screen, files);
  screen.line(0, style.paint(Ink::bold, gate_line(comparison)));
  return screen.take();
}

std::string console_summary(const Briefing& briefing, const std::vector<std::string>& files,
                            const Style& style) {
  const std::size_t count = briefing.grid.rows.size();
  Grid grid = briefing.grid;
  if (!style.details) grid.rows.resize(std::min<std::size_t>(count, 20));
  std::vector<Ink> inks;
  std::ranges::transform(briefing.tones, std::back_inserter(inks), ink_for);

  Screen screen(style);
  screen.heading(briefing.title);
  screen.facts(0, briefing.facts);
  screen.blank();
  if (count > 0) screen.fitted_table(grid, inks);
  if (count > grid.rows.size()) screen.aside(more("rows", count - grid.rows.size()));
  screen.blank();
  for (const Note& note : without_repeats(briefing.notes)) show(screen, note);
  screen.blank();
  // Never wrapped, so that they can be copied.
  for (const std::string& command : briefing.commands | std::views::take(grid.rows.size())) {
    if (!command.empty()) screen.line(0, one_line(command));
  }
  screen.blank();
  show_files(screen, files);
  screen.line(0, style.paint(Ink::bold, one_line(briefing.answer)));
  return screen.take();
}

std::string console_summary(const results::Results& results, const std::vector<std::string>& files,
                            const Style& style) {
  Screen screen(style);
  std::vector<Note> notes = notes_of(results);
  if (style.details) {
    for (const results::Case& result : results.cases) show_details(screen, result, style);
    for (const results::Section& section : results.sections) {
      screen.heading(section.title);
      screen.table(2, section_grid(section));
    }
  } else {
    notes = with_noise_summed_up(std::move(notes), results);
  }

  screen.heading(results.title.empty() ? results.suite : results.title);
  screen.facts(0, run_facts(results));
  screen.blank();
  std::vector<Ink> inks;
  inks.reserve(results.cases.size());
  for (const results::Case& result : results.cases)
    inks.push_back(result.status == results::Status::ok ? Ink::bold : ink_of(result.status));
  screen.fitted_table(overview(results), inks);

  screen.blank();
  const std::vector<std::vector<Note>> groups = grouped(std::move(notes));
  for (const std::vector<Note>& group : std::views::reverse(groups)) {
    if (group.front().is_urgent()) screen.blank();
    show_group(screen, group);
  }
  screen.blank();
  if (!style.details && has_details(results))
    screen.facts(0, {{"More", "--details adds the counters, ranges and other tables"}});
  show_files(screen, files);
  screen.line(0, tally(results));
  if (style.ranking) show_ranking(screen, results, style);
  return screen.take();
}

}  // namespace harness::reporters
