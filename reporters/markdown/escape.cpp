#include "markdown/escape.hpp"

#include <algorithm>
#include <locale>

#include "base/text.hpp"

namespace harness::reporters {
namespace {

bool is_alphanumeric(char c) { return std::isalnum(c, std::locale::classic()); }

bool has_hash(std::string_view word) {
  constexpr std::size_t shortest = 7;
  for (const auto* start = word.begin(); start != word.end();) {
    const auto* const end = std::find_if_not(start, word.end(), is_alphanumeric);
    const std::string_view part(start, end);
    if (part.size() >= shortest &&
        part.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
        part.find_first_of("abcdef") != std::string_view::npos) {
      return true;
    }
    start = std::find_if(end, word.end(), is_alphanumeric);
  }
  return false;
}

// Such as :fire:, but not std::sort::f or file:1:2.
bool has_emoji(std::string_view word) {
  for (std::size_t at = word.find(':'); at != std::string_view::npos; at = word.find(':', at + 1)) {
    const std::size_t end =
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_+-", at + 1);
    const bool stands_apart = at == 0 || (word[at - 1] != ':' && !is_alphanumeric(word[at - 1]));
    if (stands_apart && end != std::string_view::npos && end > at + 1 && word[end] == ':')
      return true;
  }
  return false;
}

// GitHub finds these in the rendered text, where a backslash is gone. Only code is left alone.
bool would_link(std::string_view original) {
  const std::string word = base::lower_case(original);
  for (std::size_t at = 0; at + 1 < word.size(); ++at) {
    const bool is_numbered = std::string_view("#!&%$").find(word[at]) != std::string_view::npos &&
                             std::isdigit(word[at + 1], std::locale::classic());
    if (is_numbered || word[at] == '@') return true;
  }
  const std::size_t gh = word.find("gh-");
  const bool has_numbered_gh =
      gh != std::string::npos && word.find_first_of("0123456789", gh) != std::string::npos;
  const auto has = [&](const char* text) { return word.find(text) != std::string::npos; };
  return has("://") || has("www.") || has_numbered_gh || has_hash(word) || has_emoji(word);
}

void add_plain(std::string_view text, std::string& safe) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_inside = i > 0 && i + 1 < text.size() && is_alphanumeric(text[i - 1]) &&
                           is_alphanumeric(text[i + 1]);
    if (c == '\n') {
      safe += "<br>";
    } else if (c == '&') {
      safe += "&amp;";
    } else if (c == '<' || c == '>') {
      safe += c == '<' ? "&lt;" : "&gt;";
    } else {
      const bool is_harmless = c == '_' && is_inside;  // as in pool_hits
      if (std::string_view("\\`*_[]|#~$").find(c) != std::string_view::npos && !is_harmless)
        safe += '\\';
      safe += c;
    }
  }
}

}  // namespace

std::string escaped(std::string_view raw) {
  const std::string printable = base::printable(raw);
  std::string safe;
  for (std::string_view text = printable; !text.empty();) {
    // Code can hold neither a backtick nor a table's bar.
    const std::string_view word =
        text.substr(0, std::max<std::size_t>(1, text.find_first_of(" \n`|")));
    if (would_link(word)) {
      safe.append(1, '`').append(word).append(1, '`');
    } else {
      add_plain(word, safe);
    }
    text.remove_prefix(word.size());
  }
  return safe;
}

}  // namespace harness::reporters
