// Users' text: parsing it, and making it safe to show. None of this depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness::base {

// true, yes, on, false, no and off, in any letter case.
std::optional<bool> parse_bool(std::string_view text);

// Decimal even with leading zeros (007), 0x1F, 0o17, 1_000, and whole floats such as 1e3.
std::optional<std::int64_t> parse_int(std::string_view text);

// Finite numbers only.
std::optional<double> parse_float(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

// Spells out the control characters but newlines, so that text can't steer a terminal.
std::string printable(std::string_view text);

// The same, with newlines as spaces.
std::string one_line(std::string_view text);

}  // namespace harness::base
