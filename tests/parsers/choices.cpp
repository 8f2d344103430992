#include "choices.hpp"

#include <utility>

namespace parsers {

std::uint8_t Choices::byte() {
  if (!is_seeded_) return rest_.empty() ? 0 : std::exchange(rest_, rest_.substr(1)).front();
  // SplitMix64, whose neighbouring seeds give unrelated streams.
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return static_cast<std::uint8_t>(mixed >> 56U);
}

std::size_t Choices::below(std::size_t end) {
  std::size_t number = 0;
  for (std::size_t left = end - 1; left > 0; left >>= 8U) number = (number << 8U) | byte();
  return number % end;
}

std::string Choices::bytes(std::size_t count) {
  std::string all(count, '\0');
  for (char& one : all) one = static_cast<char>(byte());
  return all;
}

std::string Choices::text() {
  std::string all;
  for (std::size_t left = below(6); left > 0; --left) {
    all += word({"a", "Z", "7", " ", ",", ";", "|", "\"", "\\", "\n", "\r", "\t", "\x01", "\u00e9",
                 "\u20ac", "\U0001f600"});
  }
  return all;
}

std::string Choices::mutated(std::string input) {
  for (std::size_t left = 1 + below(3); left > 0; --left) {
    const std::size_t at = below(input.size() + 1);
    const std::size_t length = 1 + below(8);
    switch (below(6)) {
      case 0:
        input.replace(at, 1, bytes(1));
        break;
      case 1:
        input.erase(at, length);
        break;
      case 2:
        input.insert(at, input.substr(below(input.size() + 1), length));
        break;
      case 3:
        input.insert(at, text());
        break;
      case 4:
        input.insert(at, word({"0", "-", "e308", "9223372036854775807", "\xff\xff\xff\x7f"}));
        break;
      default:
        input.resize(at);
    }
  }
  return input;
}

}  // namespace parsers
