#include "markdown/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/text.hpp"
#include "markdown/escape.hpp"
#include "support/briefing.hpp"
#include "support/notes.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

class Page {
 public:
  explicit Page(std::size_t longest_text = std::string::npos) : longest_text_(longest_text) {}

  std::string take() { return std::move(text_); }

  void heading(int level, std::string_view title) {
    block(fmt::format("{:#<{}} {}\n", "", level, shown(title)));
  }

  void paragraph(const std::string& own_text) { block(own_text + '\n'); }

  void answer(std::string_view text) { paragraph("**" + shown(text) + "**"); }

  void facts(const std::vector<Fact>& facts) {
    std::string list;
    for (const auto& [label, text] : facts)
      list += fmt::format("- **{}:** {}\n", label, shown(text));
    block(list);
  }

  void table(Grid grid) {
    if (grid.header.empty() && grid.right_aligned.size() == 2) grid.header = {"Name", "Value"};
    if (grid.header.empty()) return;
    grid.rows.insert(grid.rows.begin(), std::exchange(grid.header, {}));
    for (Grid::Row& row : grid.rows) {
      for (std::string& cell : row) cell = shown(cell);
    }
    std::vector<std::size_t> widths = grid.widths();
    Grid::Row rule;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::clamp<std::size_t>(widths[i], 4, 60);
      rule.push_back(std::string(widths[i] - 1, '-') + (grid.right_aligned[i] ? ':' : '-'));
    }
    grid.rows.insert(grid.rows.begin() + 1, rule);
    std::string lines;
    for (const Grid::Row& row : grid.rows) {
      for (std::size_t i = 0; i < row.size(); ++i)
        lines += "| " + grid.padded(row[i], i, widths[i]) + ' ';
      lines += "|\n";
    }
    block(lines);
  }

  void titled_table(int level, const Grid& grid) {
    heading(level, grid.title);
    table(grid);
  }

  void code(std::string_view raw) {
    const std::string text = base::printable(base::trim(raw));
    std::string fence = "```";
    while (text.find(fence) != std::string::npos) fence += '`';
    block(fmt::format("{0}text\n{1}\n{0}\n", fence, text));
  }

 private:
  [[nodiscard]] std::string shown(std::string_view text) const {
    if (text.size() <= longest_text_) return escaped(text);
    std::size_t end = longest_text_;
    while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not inside a character
    return escaped(text.substr(0, end)) + "…";
  }

  void block(const std::string& lines) {
    if (!lines.empty()) text_ += (text_.empty() ? "" : "\n") + lines;
  }

  std::size_t longest_text_;
  std::string text_;
};

Grid findings_grid(const std::vector<std::vector<Note>>& groups) {
  Grid grid{.title = "Findings",
            .header = {"Severity", "Case", "Check", "Message"},
            .right_aligned = {false, false, false, false}};
  for (const std::vector<Note>& group : groups) {
    for (const Note& one : group)
      grid.rows.push_back({one.kind, one.subject.name, one.check, one.message});
  }
  return grid;
}

// The first few failures, errors and conclusions, and what the warnings are about.
std::vector<Fact> in_short(const std::vector<std::vector<Note>>& groups) {
  constexpr std::size_t most = 5;
  std::vector<Fact> facts;
  std::vector<std::string> warnings;
  std::size_t urgent = 0;
  for (const std::vector<Note>& group : groups) {
    if (group.front().tone == "warning")
      warnings.push_back(fmt::format("{} ({})", group.front().check, group.size()));
    for (const Note& one : group) {
      if (!one.is_urgent() || ++urgent > most) continue;
      const std::string& name = one.subject.name;
      facts.push_back({one.tone == "error" ? "Error" : "Conclusion",
                       (name.empty() ? "" : name + ": ") + one.message});
    }
  }
  if (urgent > most) facts.push_back({"More", fmt::format("{}, under Findings", urgent - most)});
  if (!warnings.empty())
    facts.push_back({"Warnings", fmt::format("{}", fmt::join(warnings, ", "))});
  return facts;
}

void add_case(Page& page, const results::Case& result) {
  page.heading(3, case_label(result));
  std::vector<Fact> facts = case_facts(result);
  if (result.status != results::Status::ok)
    facts.push_back({"Status", value::name_of(result.status) + ": " + result.message});
  page.facts(facts);
  if (!base::trim(result.stderr_tail).empty()) {
    page.paragraph("The end of its standard error:");
    page.code(result.stderr_tail);
  }
  if (result.time) page.table(statistics(*result.time));
  for (const Grid& grid : case_grids(result)) page.titled_table(4, grid);
}

// What needs reading comes first.
std::vector<results::Compared> worth_showing(const results::Comparison& comparison,
                                             std::size_t most_rows) {
  std::vector<results::Compared> cases = by_urgency(comparison);
  if (cases.size() <= most_rows) return cases;
  std::ranges::stable_partition(
      cases, [](const auto& one) { return one.fails || one.verdict != results::Verdict::same; });
  cases.resize(most_rows);
  return cases;
}

// For a page that may become a comment, which GitHub refuses beyond 65,536 characters. `fill` gets
// the most rows and notes that it may show. Long texts are cut before rows are left out.
std::string fitted_page(const std::function<void(Page&, std::size_t)>& fill) {
  constexpr std::size_t most_bytes = 65'000, shortest_text = 250;
  for (std::size_t most_rows = 100, longest_text = 4000;;) {
    Page page(longest_text);
    fill(page, most_rows);
    std::string text = page.take();
    if (text.size() <= most_bytes || most_rows == 0) return text;
    (longest_text > shortest_text ? longest_text : most_rows) /= 2;
  }
}

void add_notes(Page& page, std::vector<Fact> notes, std::size_t most,
               const std::vector<Fact>& facts) {
  if (const std::size_t count = notes.size(); count > most) {
    notes.resize(most);
    notes.push_back({"More", fmt::format("{} notes, in the JSON report", count - most)});
  }
  notes.insert(notes.end(), facts.begin(), facts.end());
  page.facts(notes);
}

void add_rows(Page& page, const Grid& grid, std::size_t all_rows) {
  if (!grid.rows.empty()) page.table(grid);
  if (const std::size_t left_out = all_rows - grid.rows.size(); left_out > 0)
    page.paragraph(fmt::format("{} more rows are in the JSON report.", left_out));
}

std::string briefing_page(const Briefing& briefing) {
  return fitted_page([&](Page& page, std::size_t most_rows) {
    page.heading(2, briefing.title);
    page.answer(briefing.answer);
    Grid grid = briefing.grid;
    grid.rows.resize(std::min(grid.rows.size(), most_rows));
    add_rows(page, grid, briefing.grid.rows.size());
    std::string commands;
    for (const std::string& command : briefing.commands | std::views::take(most_rows)) {
      if (!command.empty()) commands += command + '\n';
    }
    if (!commands.empty()) page.code(commands);
    std::vector<Fact> notes;
    notes.reserve(briefing.notes.size());
    for (const Note& note : briefing.notes)
      notes.push_back(
          {note.kind, note.subject.name + (note.subject.name.empty() ? "" : ": ") + note.message});
    add_notes(page, notes, 2 * most_rows, briefing.facts);
  });
}

}  // namespace

std::string markdown_page(const results::Comparison& comparison) {
  return fitted_page([&](Page& page, std::size_t most_rows) {
    const std::vector<results::Compared> cases = worth_showing(comparison, most_rows);
    page.heading(2, comparison.title);
    page.paragraph("**" + gate_line(comparison) + "**");
    add_rows(page, verdict_grid(cases), comparison.cases.size());
    std::vector<Fact> notes;
    for (const results::Compared& compared : cases) {
      if (const std::string why = explanation(compared); !why.empty())
        notes.push_back({verdict_text(compared), compared_label(compared) + ": " + why});
      for (const results::Finding& finding : compared.findings)
        notes.push_back({value::name_of(finding.severity), compared.id + ": " + finding.message});
    }
    for (const results::Finding& finding : comparison.findings)
      notes.push_back({value::name_of(finding.severity), finding.message});
    add_notes(page, notes, 3 * most_rows, comparison_facts(comparison));
  });
}

std::string markdown_page(const results::Bisection& bisection) {
  return briefing_page(briefing_of(bisection));
}

std::string markdown_page(const results::History& history) {
  return briefing_page(briefing_of(history));
}

std::string markdown_page(const results::Results& results) {
  Page page;
  page.heading(1, results.title.empty() ? results.suite : results.title);
  std::vector<Fact> facts = run_facts(results);
  facts.push_back({"Cases", tally(results)});
  const std::vector<std::vector<Note>> groups = grouped(notes_of(results));
  std::ranges::move(in_short(groups), std::back_inserter(facts));
  page.facts(facts);
  page.table(overview(results));
  page.paragraph(
      "Times are per iteration. The interval is the median's, over processes. Samples are "
      "given as how many, in how many processes.");
  if (!groups.empty()) page.titled_table(2, findings_grid(groups));
  for (const results::Section& section : results.sections)
    page.titled_table(2, section_grid(section));
  page.heading(2, "Cases");
  for (const results::Case& result : results.cases) add_case(page, result);
  if (const Grid used = software(results); !used.rows.empty()) page.titled_table(2, used);
  return page.take();
}

}  // namespace harness::reporters
