#include "console/screen.hpp"

#include <fmt/format.h>

#include <numeric>
#include <optional>

#include "base/text.hpp"

namespace harness::reporters {
namespace {

using base::one_line;

constexpr std::size_t gap = 2;
constexpr std::size_t hang = 4;  // the indent of a note's further lines

// Its lines, broken between words so that they fit. With no columns, they are as they were.
std::vector<std::string> wrapped(const std::string& text, std::size_t columns) {
  std::vector<std::string> lines;
  for (const std::string& part : base::split(text, '\n')) {
    std::optional<std::size_t> width;
    for (const std::string& word : base::split(part, ' ')) {
      const std::size_t own = display_width(word);
      if (width && (columns == 0 || *width + 1 + own <= columns)) {
        *width += 1 + own;
        lines.back() += ' ' + word;
      } else {
        width = own + (lines.empty() ? 0 : hang);
        lines.push_back(word);
      }
    }
  }
  return lines;
}

}  // namespace

void Screen::heading(const std::string& title) {
  blank();
  line(0, style_.paint(Ink::bold, one_line(title)));
}

void Screen::blank() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Screen::line(std::size_t indent, const std::string& safe_text) {
  text_.append(indent, ' ').append(safe_text).append(1, '\n');
}

void Screen::facts(std::size_t indent, const std::vector<Fact>& facts) {
  for (const auto& [label, text] : facts)
    line(indent, style_.paint(Ink::dim, label + ": ") + one_line(text));
}

void Screen::aside(const std::string& safe_text) { line(hang, style_.paint(Ink::dim, safe_text)); }

void Screen::table(std::size_t indent, Grid grid, const std::vector<Ink>& inks) {
  for (std::string& cell : grid.header) cell = one_line(cell);
  for (Grid::Row& row : grid.rows) {
    for (std::string& cell : row) cell = one_line(cell);
  }
  const std::vector<std::size_t> widths = grid.widths();
  const auto lay_out = [&](const Grid::Row& row, Ink ink) {
    std::string text;
    for (std::size_t i = 0; i < row.size(); ++i) {
      text.append(i == 0 ? 0 : gap, ' ') +=
          style_.paint(i == 1 ? ink : Ink::plain, grid.padded(row[i], i, widths[i]));
    }
    return text.erase(text.find_last_not_of(' ') + 1);
  };
  if (!grid.header.empty()) line(indent, style_.paint(Ink::dim, lay_out(grid.header, Ink::plain)));
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    line(indent, lay_out(grid.rows[i], i < inks.size() ? inks[i] : Ink::plain));
  }
}

void Screen::fitted_table(Grid grid, const std::vector<Ink>& inks) {
  // A ratio is the answer, so it stays even if the lines must wrap.
  const std::size_t fewest = grid.header.size() > 3 && grid.header[3] == "Relative" ? 4 : 3;
  std::vector<std::size_t> widths = grid.widths();
  const auto width = [&] {
    return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1));
  };
  while (style_.columns > 0 && widths.size() > fewest && width() > style_.columns)
    widths.pop_back();
  grid.header.resize(widths.size());
  for (Grid::Row& row : grid.rows) row.resize(widths.size());
  table(0, std::move(grid), inks);
}

void Screen::note(Ink ink, const std::string& kind, const std::string& subject,
                  const std::string& message) {
  const std::string label = kind + ':';
  const std::string text =
      fmt::format("{} {}{}{}", label, one_line(subject), subject.empty() ? "" : ": ",
                  base::printable(base::trim(message)));
  const std::vector<std::string> lines = wrapped(text, style_.columns);
  line(0, style_.paint(ink, label) + lines.front().substr(label.size()));
  for (std::size_t i = 1; i < lines.size(); ++i) line(hang, lines[i]);
}

}  // namespace harness::reporters
