#include "base/codec.hpp"

#include "base/text.hpp"

namespace harness::value::detail {

constexpr std::string_view expected_prefix = "expected ";

void mismatch(std::string_view expected) {
  throw FormatError(std::string(expected_prefix).append(expected));
}

std::int64_t expect_whole(const Value& value) {
  if (const auto* whole = value.get<std::int64_t>()) return *whole;
  const auto whole = value.number() ? base::parse_int(to_text(value)) : std::nullopt;
  if (!whole) mismatch("a whole number");
  return *whole;
}

void rethrow_under(std::string_view key, const FormatError& error) {
  const std::string_view inner = error.what();
  throw FormatError(
      std::string(key).append(inner.starts_with(expected_prefix) ? ": " : ".").append(inner));
}

}  // namespace harness::value::detail
