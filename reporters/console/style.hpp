// What the console's output may use.
#pragma once

#include <cstdint>
#include <string>

#include "results/comparison.hpp"

namespace harness::reporters {

// Their values are the terminal's SGR codes.
enum class Ink : std::uint8_t {
  plain = 0,
  bold = 1,
  dim = 2,
  red = 31,
  green = 32,
  yellow = 33,
  cyan = 36
};

struct Style {
  unsigned columns = 0;  // 0 unless it is a terminal
  bool colour = false;
  bool details = false;
  bool ranking = false;

  [[nodiscard]] std::string paint(Ink ink, const std::string& text) const {
    if (!colour || ink == Ink::plain) return text;
    return "\x1b[" + std::to_string(static_cast<int>(ink)) + 'm' + text + "\x1b[0m";
  }
};

inline Ink ink_of(results::Status status) {
  if (status == results::Status::ok) return Ink::green;
  return is_failure(status) ? Ink::red : Ink::yellow;
}

inline Ink ink_of(const results::Compared& compared) {
  if (compared.fails) return Ink::red;
  if (compared.verdict == results::Verdict::faster) return Ink::green;
  return compared.verdict == results::Verdict::same ? Ink::plain : Ink::yellow;
}

}  // namespace harness::reporters
