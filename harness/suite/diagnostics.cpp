#include "suite/diagnostics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace harness::suite {
namespace {

constexpr std::size_t max_shown = 200;
constexpr std::size_t max_choices = 60;
constexpr std::size_t longest_quoted = 80;

// Edits from one word to another, where swapping neighbours is one (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::optional<std::string> closest(std::string_view wrong, const Names& known) {
  if (wrong.size() > longest_quoted) return std::nullopt;
  const std::string word = base::lower_case(wrong);
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(1, (word.size() + 1) / 3) + 1;
  for (const std::string& name : known) {
    if (name.size() >= word.size() + best_distance) continue;
    const std::size_t distance = edit_distance(word, base::lower_case(name));
    if (distance < best_distance) std::tie(best, best_distance) = std::pair(name, distance);
  }
  if (best || word.size() < 3) return best;
  // "parameters" for "params", or "batch_size" for "batch".
  for (const std::string& name : known) {
    const bool alike =
        name.starts_with(word) || (name.size() > 3 && word.starts_with(name.substr(0, 5)));
    if (alike) return name;
  }
  return std::nullopt;
}

std::string describe(const Node& node) {
  if (node.is(Node::Kind::list)) return "a list";
  if (node.is(Node::Kind::map)) return "a map";
  if (node.is(Node::Kind::null)) return "empty";
  const std::string text = node.shown();
  return fmt::format("'{}{}'", text.substr(0, longest_quoted),
                     text.size() > longest_quoted ? "..." : "");
}

Names neighbours(const std::filesystem::path& file) {
  constexpr std::size_t max_considered = 2000;
  Names names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), unreadable)) {
    names.push_back(entry.path().filename());
    if (names.size() == max_considered) break;
  }
  return names;
}

}  // namespace

void Diagnostics::add(const Place& place, std::string message) {
  const bool has_lines = place.source && place.source->is_file;
  all_.emplace(place.source ? place.source->label : "", has_lines ? place.line : 0,
               has_lines ? place.column : 0, std::move(message));
  if (all_.size() > max_shown) raise();  // each further one would cost a search for a suggestion
}

void Diagnostics::wrong_type(const Node& node, std::string_view what, std::string_view expected) {
  if (node.is(Node::Kind::invalid)) return;
  add(node.place, fmt::format("'{}' must be {}, not {}", what, expected, describe(node)));
}

bool Diagnostics::expect(const Node& node, Node::Kind kind, std::string_view what) {
  if (node.is(kind)) return true;
  if (node.is(Node::Kind::null)) return false;
  const char* const container =
      kind == Node::Kind::list ? "a list, such as [a, b]" : "a map, such as {key: value}";
  wrong_type(node, what, kind == Node::Kind::scalar ? "text" : container);
  return false;
}

void Diagnostics::check_keys(const Node& map, const Names& known, std::string_view where) {
  for (const Node& child : map.children) {
    if (std::ranges::find(known, child.key) != known.end()) continue;
    add(child.key_place,
        fmt::format("unknown key '{}' in {}{}", child.key, where, suggest(child.key, known)));
  }
}

bool Diagnostics::expect_file(const Node& node, const std::filesystem::path& file,
                              const Names& also) {
  std::error_code error;
  if (std::filesystem::exists(file, error)) return true;
  std::string message = fmt::format("no such file or folder: '{}'", node.shown());
  if (error) message = fmt::format("can't reach '{}': {}", node.shown(), error.message());
  if (!node.public_text) {
    if (file != node.text) message += fmt::format(" (looked for {})", file.string());
    if (const auto near = closest(file.filename().string(), neighbours(file)); near && !error) {
      const auto meant = std::filesystem::path(node.text).replace_filename(*near);
      add(node.place, fmt::format("{}; did you mean '{}'?", message, meant.string()));
      return false;
    }
  }
  add(node.place, message + suggest(node.shown(), also));
  return false;
}

void Diagnostics::raise() const {
  if (all_.empty()) return;
  std::vector<std::string> lines;
  for (const auto& [label, line, column, message] : all_) {
    if (lines.size() == max_shown) {
      lines.push_back(fmt::format("and more; only {} mistakes are shown", max_shown));
      break;
    }
    lines.push_back(line > 0 ? fmt::format("{}:{}:{}: {}", label, line, column, message)
                             : fmt::format("{}: {}", label, message));
  }
  throw SuiteError(fmt::format("{}", fmt::join(lines, "\n")));
}

std::string to_string(const Place& place) {
  if (!place.source->is_file) return place.source->label;
  return fmt::format("{}:{}:{}", place.source->label, place.line, place.column);
}

std::string suggest(std::string_view wrong, const Names& known) {
  if (const auto near = closest(wrong, known)) return fmt::format("; did you mean '{}'?", *near);
  if (known.size() > max_choices) {
    return fmt::format("; choose from {} and {} more",
                       fmt::join(std::span(known).first(max_choices), ", "),
                       known.size() - max_choices);
  }
  return known.empty() ? "" : fmt::format("; choose from {}", fmt::join(known, ", "));
}

}  // namespace harness::suite
