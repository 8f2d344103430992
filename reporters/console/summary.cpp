#include "console/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "console/screen.hpp"
#include "support/notes.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

using base::one_line;

std::string more(std::string_view what, std::size_t count) {
  return fmt::format("and {} more {}, in the Markdown, HTML and JSON reports", count, what);
}

void show(Screen& screen, const Note& note) {
  static const std::map<std::string, Ink> inks{{"error", Ink::red},
                                               {"conclusion", Ink::green},
                                               {"warning", Ink::yellow},
                                               {"info", Ink::cyan}};
  std::string subject = note.subject.name;
  if (!note.check.empty()) subject += fmt::format("{}[{}]", subject.empty() ? "" : " ", note.check);
  screen.note(inks.at(note.tone), note.tone == "conclusion" ? note.tone : note.kind, subject,
              note.message + '\n' + note.output);
}

// What many cases are warned of is shown for the first of them, so that it hides nothing else.
void show_group(Screen& screen, const std::vector<Note>& group) {
  constexpr std::size_t most_cases = 2;
  std::vector<std::string> cases;
  for (const Note& note : group) {
    if (cases.empty() || cases.back() != note.subject.name) cases.push_back(note.subject.name);
  }
  // A failure's or a skipped case's note has no check, and only its message tells it from others.
  const Note& first = group.front();
  const bool folds = cases.size() > most_cases && !first.is_urgent() && !first.check.empty();
  for (const Note& note : group) {
    if (!folds || note.subject.name == cases.front()) show(screen, note);
  }
  if (folds) screen.aside(more("cases like this", cases.size() - 1));
}

void show_details(Screen& screen, const results::Case& result, const Style& style) {
  constexpr std::size_t most_rows = 30;
  screen.heading(case_label(result));
  screen.facts(2, case_facts(result));
  for (Grid& grid : case_grids(result)) {
    const std::size_t left_out = grid.rows.size() - std::min(grid.rows.size(), most_rows);
    grid.rows.resize(grid.rows.size() - left_out);
    screen.line(2, style.paint(Ink::dim, one_line(grid.title) + ':'));
    screen.table(4, grid);
    if (left_out > 0) screen.aside(more("rows", left_out));
  }
}

}  // namespace

std::string console_summary(const results::Comparison& comparison, const Style& style) {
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
  for (const results::Compared& compared : cases) {
    if (const std::string why = explanation(compared); !why.empty()) {
      screen.note(ink_of(compared), value::name_of(compared.verdict), compared_label(compared),
                  why);
    }
    for (const results::Finding& finding : compared.findings)
      show(screen, note_of(finding, {compared.id}));
  }
  screen.heading(gate_line(comparison));
  return screen.take();
}

// The end of the output is what stays on the screen, so the order is from least to most important.
std::string console_summary(const results::Results& results, const Style& style) {
  Screen screen(style);
  std::vector<Ink> inks;
  for (const results::Case& result : results.cases) {
    inks.push_back(result.status == results::Status::ok ? Ink::bold : ink_of(result.status));
    show_details(screen, result, style);
  }
  for (const results::Section& section : results.sections) {
    screen.heading(section.title);
    screen.table(2, section_grid(section));
  }

  screen.heading(results.title.empty() ? results.suite : results.title);
  screen.facts(0, run_facts(results));
  screen.blank();
  screen.fitted_table(overview(results), inks);

  screen.blank();
  const std::vector<std::vector<Note>> groups = grouped(notes_of(results));
  for (const std::vector<Note>& group : std::views::reverse(groups)) {
    if (group.front().is_urgent()) screen.blank();
    show_group(screen, group);
  }
  screen.blank();
  screen.line(0, tally(results));
  return screen.take();
}

}  // namespace harness::reporters
