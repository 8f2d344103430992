#include "results/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/codec.hpp"
#include "base/text.hpp"

namespace harness {

value::Value to_value(Bytes bytes) { return bytes.count; }
value::Value to_value(Ratio ratio) { return ratio.fraction; }
void from_value(const value::Value& value, Bytes& bytes) { decode_into(value, bytes.count); }
void from_value(const value::Value& value, Ratio& ratio) { decode_into(value, ratio.fraction); }

}  // namespace harness

namespace harness::results {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

using Units = std::span<const Unit>;

std::optional<double> parse(std::string_view text, Units units) {
  std::string lower = base::lower_case(base::trim(text));
  // Typeset text has a no-break space before a unit.
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    if (const std::size_t at = lower.find(space); at != std::string::npos)
      lower.replace(at, space.size(), " ");
  }
  const std::size_t digits = lower.find_last_of("0123456789.") + 1;
  const auto number = base::parse_float(lower.substr(0, digits));
  const auto unit =
      std::ranges::find(units, base::trim(std::string_view(lower).substr(digits)), &Unit::name);
  if (!number || *number < 0 || unit == units.end()) return std::nullopt;
  const double quantity = *number * unit->size;
  return std::isfinite(quantity) ? std::optional(quantity) : std::nullopt;
}

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size >= 1e15 || (size > 0 && size < 0.01)) return fmt::format("{:.3g}", number);
  int decimals = 0;
  for (const double limit : {99.95, 9.995, 0.09995}) decimals += size < limit ? 1 : 0;
  return size == 0 ? "0" : fmt::format("{:.{}f}", number, decimals);
}

// `units` goes from small to large.
std::string scaled(double number, Units units) {
  Unit chosen = units.front();
  for (const Unit& unit : units) {
    if (std::abs(number) >= unit.size * 0.9995) chosen = unit;  // 999.7 ns would round to 1000
  }
  return fmt::format("{} {}", three_digits(number / chosen.size), chosen.name);
}

std::string plain(double number) {
  if (number != std::trunc(number) || std::abs(number) >= 1e15) return three_digits(number);
  std::string digits = fmt::format("{:.0f}", std::abs(number));
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return number < 0 ? '-' + digits : digits;
}

std::string format_bytes(double count) {
  static constexpr auto units =
      std::to_array<Unit>({{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
  return std::abs(count) < 1024 ? plain(count) + " B" : scaled(count, units);
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  // The micro sign and the Greek letter look alike, and keyboards give either.
  static constexpr auto units = std::to_array<Unit>({{"ns", 1e-9},
                                                     {"us", 1e-6},
                                                     {"\u00b5s", 1e-6},
                                                     {"\u03bcs", 1e-6},
                                                     {"ms", 1e-3},
                                                     {"s", 1},
                                                     {"sec", 1},
                                                     {"min", 60},
                                                     {"h", 3600}});
  const auto seconds = parse(text, units);
  return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

std::optional<Bytes> parse_bytes(std::string_view text) {
  static constexpr auto units = std::to_array<Unit>({{"b", 1},
                                                     {"kb", 1e3},
                                                     {"mb", 1e6},
                                                     {"gb", 1e9},
                                                     {"tb", 1e12},
                                                     {"kib", 0x1p10},
                                                     {"mib", 0x1p20},
                                                     {"gib", 0x1p30},
                                                     {"tib", 0x1p40}});
  const auto count = parse(text, units);
  if (!count || *count >= 0x1p63) return std::nullopt;
  return Bytes{static_cast<std::uint64_t>(std::llround(*count))};
}

std::optional<Ratio> parse_percentage(std::string_view text) {
  const auto percent = parse(text, std::to_array<Unit>({{"%", 1}}));
  return percent ? std::optional(Ratio{*percent / 100}) : std::nullopt;
}

std::string format(Seconds time) {
  static constexpr auto units =
      std::to_array<Unit>({{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}});
  return scaled(time.count(), units);
}

std::string format(Bytes bytes) { return format_bytes(static_cast<double>(bytes.count)); }

std::string format(Ratio ratio) {
  const double percent = ratio.fraction * 100;
  return fmt::format("{:.{}f}%", percent, std::abs(percent) < 99.95 ? 1 : 0);
}

std::string format(double number, std::string_view unit) {
  static constexpr auto rates =
      std::to_array<Unit>({{"/s", 1}, {"k/s", 1e3}, {"M/s", 1e6}, {"G/s", 1e9}, {"T/s", 1e12}});
  if (unit == "s") return format(Seconds(number));
  if (unit == "B") return format_bytes(number);
  if (unit == "B/s") return format_bytes(number) + "/s";
  if (unit == "1/s") return scaled(number, rates);
  if (unit == "ratio") return format(Ratio{number});
  return unit.empty() ? plain(number) : fmt::format("{} {}", plain(number), unit);
}

}  // namespace harness::results
