// Quantities: their types, how people write them, and how reports show them.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/value.hpp"

namespace harness {

using Seconds = std::chrono::duration<double>;

struct Bytes {
  std::uint64_t count = 0;

  auto operator<=>(const Bytes&) const = default;
};

struct Ratio {
  double fraction = 0;  // 0.02 is 2%

  auto operator<=>(const Ratio&) const = default;
};

value::Value to_value(Bytes bytes);
value::Value to_value(Ratio ratio);
void from_value(const value::Value& value, Bytes& bytes);
void from_value(const value::Value& value, Ratio& ratio);

}  // namespace harness

namespace harness::results {

// None of these is ever negative. A space before the unit is allowed, and its case is free.
std::optional<Seconds> parse_duration(std::string_view text);  // ns, us, µs, ms, s, min, h
std::optional<Bytes> parse_bytes(std::string_view text);       // B, kB to TB, KiB to TiB
std::optional<Ratio> parse_percentage(std::string_view text);  // 2%

// Three significant digits, in the unit that suits the size.
std::string format(Seconds time);
std::string format(Bytes bytes);
std::string format(Ratio ratio);

// Scales "s", "B", "B/s", "1/s" and "ratio", and puts any other unit after the number.
std::string format(double number, std::string_view unit);

}  // namespace harness::results
