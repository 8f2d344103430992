#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

namespace harness::base {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Drops what the standard parsers don't take: spaces around, a plus sign, and the _ in 1_000.
std::string bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && text.find_first_not_of("+-") == 1) text.remove_prefix(1);
  std::string bare;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool grouping = text[i] == '_' && i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) &&
                          is_digit(text[i + 1]);
    if (!grouping) bare += text[i];
  }
  return bare;
}

std::optional<std::int64_t> in_base(std::string_view digits, int base) {
  std::int64_t number = 0;
  const char* const first = std::to_address(digits.begin());
  const char* const last = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(first, last, number, base);
  if (error != std::errc() || stop != last) return std::nullopt;
  return number;
}

}  // namespace

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<std::int64_t> parse_int(std::string_view text) {
  const std::string bare = bare_number(text);
  if (bare.starts_with("0x-") || bare.starts_with("0o-")) return std::nullopt;
  if (bare.starts_with("0x")) return in_base(bare.substr(2), 16);
  if (bare.starts_with("0o")) return in_base(bare.substr(2), 8);
  if (const auto decimal = in_base(bare, 10)) return decimal;
  constexpr double largest_exact = 0x1p53;
  const auto real = parse_float(bare);
  if (!real || std::abs(*real) > largest_exact || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<double> parse_float(std::string_view text) {
  // A stream, because Apple's standard library has no from_chars for double.
  std::istringstream stream(bare_number(text));
  stream.imbue(std::locale::classic());
  double number = 0;
  if (!(stream >> number) || !stream.eof() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = std::tolower(c, std::locale::classic());
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : '\0');
    if (byte == '\t') {
      safe += ' ';
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // U+0080 to U+009F are controls too
      safe += fmt::format("\\x{:02x}", next);
      ++i;
    } else if ((byte < 0x20 && byte != '\n') || byte == 0x7f) {
      if (byte != '\r' || next != '\n') safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace harness::base
