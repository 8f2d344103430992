#include "value/encoding.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <optional>
#include <string_view>

namespace harness::value {
namespace {

// Nothing unless the first unit is a byte order mark or a one-byte character.
template <class Unit>
std::optional<std::string> from_units(std::string_view bytes, bool is_little) {
  constexpr std::size_t size = sizeof(Unit);
  const auto unit_at = [&](std::size_t at) {
    char32_t unit = 0;
    for (std::size_t i = 0; i < size; ++i)
      unit = (unit << 8U) | static_cast<unsigned char>(bytes[at + (is_little ? size - 1 - i : i)]);
    return static_cast<Unit>(unit);
  };
  const Unit first = bytes.size() < size ? Unit{} : unit_at(0);
  if (first != 0xfeff && (first == 0 || first > 0xff)) return std::nullopt;
  std::basic_string<Unit> units;
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) units += unit_at(at);
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

std::string to_utf8(std::string bytes) {
  // Little-endian UTF-32 starts as UTF-16 does, so it goes first.
  auto wide = from_units<char32_t>(bytes, true);
  if (!wide) wide = from_units<char32_t>(bytes, false);
  if (!wide) wide = from_units<char16_t>(bytes, true);
  if (!wide) wide = from_units<char16_t>(bytes, false);
  if (wide) bytes = std::move(*wide);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

std::string only_utf8(const std::string& text) {
  namespace utf = boost::locale::utf;
  std::string valid;
  for (auto at = text.begin(); at != text.end();) {
    auto next = at;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      valid += "\ufffd";
      ++at;  // the bytes after it may be good
    } else {
      valid.append(at, next);
      at = next;
    }
  }
  return valid;
}

}  // namespace harness::value
