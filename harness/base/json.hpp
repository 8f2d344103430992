// JSON text to and from values. This is the only place that uses the JSON library.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/value.hpp"

namespace harness::value {

// Text that isn't JSON, or a value that doesn't have the shape asked for.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Value parse_json(std::string_view text);

// Strict JSON on one line. NaN and infinities become null, and bytes that aren't UTF-8 U+FFFD.
std::string to_json(const Value& value);

// Google Benchmark and Python write NaN and Infinity bare, which JSON doesn't allow.
std::string with_nulls(std::string_view json);

// With the lists emptied that stand under `key`, in objects `depth` brackets deep. It is many times
// faster than parsing them. Text that isn't JSON stays so, but for damage inside those lists.
std::string without_lists(const std::string& json, std::string_view key, int depth);

}  // namespace harness::value
