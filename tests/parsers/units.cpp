// Durations, sizes, percentages and plain numbers.
#include "results/units.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "parser.hpp"

namespace parsers {
namespace {

using namespace harness::results;
using harness::base::parse_float;
using harness::base::parse_int;

bool is_near(double a, double b, double share) { return std::abs(a - b) <= share * b; }

double any_amount(Choices& choices) {
  const auto digits = static_cast<double>(choices.below(100'000));
  return digits / choices.among({1.0, 8.0, 1000.0});
}

std::string spelled(Choices& choices, double amount, const std::string& unit) {
  std::string text = choices.word({"", " ", "+"});
  text += choices.one_in(2) ? fmt::format("{}", amount) : fmt::format("{:.17E}", amount);
  text += choices.word({"", " ", "\t", "\u00a0", "\u202f"});
  for (const char c : unit)
    text += c >= 'a' && c <= 'z' && choices.one_in(2) ? static_cast<char>(c - 'a' + 'A') : c;
  return text + choices.word({"", " ", "\r"});
}

std::string sample(Choices& choices) {
  if (choices.one_in(8)) return choices.word({"0x1F", "0o17", "1_000", "-007"});
  const double amount = any_amount(choices);
  return spelled(choices, amount, choices.word({"ns", "\u00b5s", "s", "min", "b", "mib", "%"}));
}

bool check(std::string_view text) {
  const auto time = parse_duration(text);
  const auto size = parse_bytes(text);
  const auto ratio = parse_percentage(text);
  const auto real = parse_float(text);
  const auto whole = parse_int(text);
  const int meanings = (time ? 1 : 0) + (size ? 1 : 0) + (ratio ? 1 : 0) + (real || whole ? 1 : 0);
  expect(meanings <= 1, "text has one meaning");
  if (time) {
    expect(std::isfinite(time->count()) && time->count() >= 0, "a duration is possible");
    expect(parse_duration(fmt::format("{}s", time->count())) == time, "it can be stored");
  }
  if (size) expect(size->count <= INT64_MAX, "a size fits JSON's integers");
  if (ratio) expect(std::isfinite(ratio->fraction) && ratio->fraction >= 0, "a share is possible");
  if (real) expect(parse_float(fmt::format("{}", *real)) == real, "a number can be stored");
  if (real && whole) expect(static_cast<double>(*whole) == *real, "the two readings agree");
  return meanings == 1;
}

void any_spelling_gives_the_same_quantity(Choices& choices) {
  using Unit = std::pair<std::string, double>;
  const double amount = any_amount(choices);
  const auto [time, seconds] = choices.among<Unit>(
      {{"ns", 1e-9}, {"us", 1e-6}, {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"min", 60}, {"h", 3600}});
  expect(parse_duration(spelled(choices, amount, time)) == harness::Seconds(amount * seconds),
         "it is that duration");
  const auto [size, bytes] =
      choices.among<Unit>({{"b", 1}, {"kb", 1e3}, {"kib", 1024}, {"gb", 1e9}, {"tib", 0x1p40}});
  expect(static_cast<double>(parse_bytes(spelled(choices, amount, size)).value().count) ==
             std::round(amount * bytes),
         "it is that size");
  expect(parse_percentage(spelled(choices, amount, "%")) == harness::Ratio{amount / 100},
         "it is that share");
}

void a_shown_duration_can_be_typed_back(Choices& choices) {
  const double amount = any_amount(choices);
  const harness::Seconds time((1 + amount) * choices.among({1e-9, 1e-6, 1e-3}));
  expect(is_near(parse_duration(format(time)).value().count(), time.count(), 0.0051),
         "three digits are kept");
}

const bool added =
    add({"units",
         sample,
         check,
         {{"any_spelling_gives_the_same_quantity", any_spelling_gives_the_same_quantity},
          {"a_shown_duration_can_be_typed_back", a_shown_duration_can_be_typed_back}},
         {"0x-5", "++5"}});

}  // namespace
}  // namespace parsers
