// What generators draw from. The choices come from a seed or from a fuzzer's bytes, and are the
// same on every platform, which those of <random>'s distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace parsers {

class Choices {
 public:
  explicit Choices(std::uint64_t seed) : state_(seed) {}
  // Once they run out, every choice is 0.
  explicit Choices(std::string_view bytes) : is_seeded_(false), rest_(bytes) {}

  std::size_t below(std::size_t end);
  bool one_in(std::size_t count) { return below(count) == count - 1; }

  template <class T>
  T among(std::initializer_list<T> all) {
    return all.begin()[below(all.size())];
  }
  std::string word(std::initializer_list<const char*> all) { return among(all); }

  std::string bytes(std::size_t count);
  std::string text();  // short, UTF-8, and rich in what formats must escape

  // With a few bytes or runs changed, added, repeated or dropped.
  std::string mutated(std::string input);

 private:
  std::uint8_t byte();

  bool is_seeded_ = true;
  std::uint64_t state_ = 0;
  std::string_view rest_;
};

}  // namespace parsers
