#include "markdown/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <locale>

#include "base/text.hpp"
#include "support/notes.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

// Text that stays text anywhere inside a line.
std::string escaped(std::string_view raw) {
  const std::string text = base::printable(raw);
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(text[i], std::locale::classic());
  };
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_harmless = c == '_' && is_word(i - 1) && is_word(i + 1);  // as in pool_hits
    if (c == '\n') {
      safe += "<br>";
    } else if (c == '&') {
      safe += "&amp;";
    } else if (c == '<' || c == '>') {
      safe += c == '<' ? "&lt;" : "&gt;";
    } else {
      if (std::string_view("\\`*_[]|#~$").find(c) != std::string_view::npos && !is_harmless)
        safe += '\\';
      safe += c;
    }
  }
  return safe;
}

class Page {
 public:
  std::string take() { return std::move(text_); }

  void heading(int level, std::string_view title) {
    block(fmt::format("{:#<{}} {}\n", "", level, escaped(title)));
  }

  void paragraph(const std::string& own_text) { block(own_text + '\n'); }

  void facts(const std::vector<Fact>& facts) {
    std::string list;
    for (const auto& [label, text] : facts)
      list += fmt::format("- **{}:** {}\n", label, escaped(text));
    block(list);
  }

  void table(Grid grid) {
    if (grid.header.empty() && grid.right_aligned.size() == 2) grid.header = {"Name", "Value"};
    if (grid.header.empty()) return;
    grid.rows.insert(grid.rows.begin(), std::exchange(grid.header, {}));
    for (Grid::Row& row : grid.rows) {
      for (std::string& cell : row) cell = escaped(cell);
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
  void block(const std::string& lines) {
    if (!lines.empty()) text_ += (text_.empty() ? "" : "\n") + lines;
  }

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

// What needs reading comes first. GitHub cuts a comment at 65,536 characters.
std::vector<results::Compared> worth_showing(const results::Comparison& comparison) {
  constexpr std::size_t most_rows = 100;
  std::vector<results::Compared> cases = by_urgency(comparison);
  if (cases.size() <= most_rows) return cases;
  std::ranges::stable_partition(
      cases, [](const auto& one) { return one.verdict != results::Verdict::same; });
  cases.resize(most_rows);
  return cases;
}

}  // namespace

std::string markdown_page(const results::Comparison& comparison) {
  const std::vector<results::Compared> cases = worth_showing(comparison);
  Page page;
  page.heading(2, comparison.title);
  page.paragraph("**" + gate_line(comparison) + "**");
  page.table(verdict_grid(cases));
  if (const std::size_t left_out = comparison.cases.size() - cases.size(); left_out > 0) {
    page.paragraph(fmt::format("{} more rows are in the JSON report.", left_out));
  }
  std::vector<Fact> notes;
  for (const results::Compared& compared : cases) {
    if (const std::string why = explanation(compared); !why.empty()) {
      notes.push_back({verdict_text(compared), compared_label(compared) + ": " + why});
    }
    for (const results::Finding& finding : compared.findings)
      notes.push_back({value::name_of(finding.severity), compared.id + ": " + finding.message});
  }
  for (const results::Finding& finding : comparison.findings)
    notes.push_back({value::name_of(finding.severity), finding.message});
  std::ranges::move(comparison_facts(comparison), std::back_inserter(notes));
  page.facts(notes);
  return page.take();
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
