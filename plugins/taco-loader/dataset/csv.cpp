#include "csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <span>

#include "files/files.hpp"

namespace taco {
namespace {

constexpr std::size_t most_rows_above_the_header = 100;
constexpr std::size_t most_csv_mib = 256;
constexpr std::size_t most_columns = 16'384;  // as in a spreadsheet
constexpr std::size_t longest_cell = 1U << 20U;

std::string key_of(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') key += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) key += c;
  }
  return key;
}

void trim(std::string& cell) {
  std::string_view kept = cell;
  for (std::size_t before = 0; before != kept.size();) {
    before = kept.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      if (kept.ends_with(space)) kept.remove_suffix(space.size());
      if (kept.starts_with(space)) kept.remove_prefix(space.size());
    }
  }
  if (kept.size() < cell.size()) cell = std::string(kept);
}

}  // namespace

Csv::Csv(std::filesystem::path file, const std::vector<std::string_view>& required)
    : file_(std::move(file)), text_(harness::files::read_text(file_, most_csv_mib)) {
  if (text_.starts_with("PK\3\4") || text_.starts_with("\xd0\xcf\x11\xe0"))
    throw harness::Error(file_.string() + " is a workbook or an archive; save the table as CSV");
  std::vector<std::string_view> missing = required;
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    if (find_header(required, missing)) return;
  }
  throw harness::Error(fmt::format("{} {} no header with the column{} {}", file_.string(),
                                   text_.empty() ? "is empty, so it has" : "has",
                                   missing.size() == 1 ? "" : "s", fmt::join(missing, ", ")));
}

bool Csv::find_header(const std::vector<std::string_view>& required,
                      std::vector<std::string_view>& fewest_missing) {
  at_ = 0;
  line_ = 1;
  has_open_quote_ = false;
  for (std::size_t row = 0; row <= most_rows_above_the_header && read_row(); ++row) {
    header_.clear();
    for (const std::string& name : std::span(cells_).first(width_)) header_.push_back(key_of(name));
    std::vector<std::string_view> missing = required;
    std::erase_if(missing,
                  [&](auto name) { return std::ranges::count(header_, key_of(name)) > 0; });
    if (missing.empty()) return true;
    if (missing.size() < fewest_missing.size()) fewest_missing = missing;
  }
  return false;
}

std::optional<std::size_t> Csv::column(std::string_view name) const {
  const std::string key = key_of(name);
  if (std::ranges::count(header_, key) > 1)
    fail(fmt::format("two columns are called {}; remove one", name));
  const auto found = std::ranges::find(header_, key);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

bool Csv::next() {
  const auto is_header = [&] {
    return std::ranges::equal(std::span(cells_).first(width_), header_, {}, key_of);
  };
  do {
    if (!read_row()) return false;
    if (has_open_quote_) fail("a quote is never closed; the file may be truncated");
  } while (width_ == 0 || is_header());
  if (width_ > header_.size()) {
    fail(
        fmt::format("the row has {} cells, but the header has {}; put quotes around a cell that "
                    "holds a '{}'",
                    width_, header_.size(), separator_));
  }
  for (const std::string& cell : std::span(cells_).first(width_)) {
    if (cell.size() > longest_cell) fail("a cell has more than 1 MiB; is a quote missing?");
  }
  return true;
}

std::string_view Csv::cell(std::optional<std::size_t> column) const {
  return column && *column < width_ ? std::string_view(cells_[*column]) : std::string_view();
}

bool Csv::read_row() {
  if (at_ >= text_.size()) return false;
  row_line_ = line_;
  width_ = 0;
  std::size_t count = 0;
  do {
    if (count == most_columns) fail(fmt::format("the row has more than {} cells", most_columns));
    if (count == cells_.size()) cells_.emplace_back();
    read_cell(cells_[count]);
    if (!cells_[count++].empty()) width_ = count;
  } while (text_[at_++] == separator_);
  if (at_ < text_.size() && text_[at_ - 1] == '\r' && text_[at_] == '\n') ++at_;
  ++line_;
  return true;
}

// Stops at the separator or line end after it, or at the text's terminating NUL.
void Csv::read_cell(std::string& cell) {
  cell.clear();
  while (text_[at_] == ' ') ++at_;
  for (bool is_first = true; text_[at_] == '"'; is_first = false) {
    if (!is_first) cell += '"';
    const std::size_t end = std::min(text_.find('"', at_ + 1), text_.size());
    const std::string_view part = std::string_view(text_).substr(at_ + 1, end - at_ - 1);
    cell += part;
    line_ += static_cast<std::size_t>(std::ranges::count(part, '\n'));
    has_open_quote_ = end == text_.size();
    at_ = std::min(end + 1, text_.size());
  }
  const std::size_t start = at_;
  while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n' && text_[at_] != '\r')
    ++at_;
  cell.append(text_, start, at_ - start);
  trim(cell);
}

void Csv::fail(const std::string& cause) const {
  throw harness::Error(fmt::format("{}:{}: {}", file_.string(), row_line_, cause));
}

}  // namespace taco
