#include "suite/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "results/units.hpp"
#include "suite/matrix.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;
using Numbers = std::vector<double>;

// Empty unless it is a list of numbers, each small enough to print as it is.
Numbers numbers_in(const Node& list) {
  Numbers numbers;
  for (const Node& item : list.children) {
    const auto whole = base::parse_int(item.text);
    const auto number = whole ? static_cast<double>(*whole) : base::parse_float(item.text);
    if (!number || std::abs(*number) >= 1e15 || !list.is(Kind::list)) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

// It stops at one more than a suite may have cases.
Numbers range_of(const Numbers& given) {
  if (given.size() != 2 && given.size() != 3) return {};
  const double step = given.size() == 3 ? given[2] : 1;
  if (step == 0) return {};
  // Steps such as 0.1 aren't exact, and must still reach the last value, and pass through 0.
  constexpr double slack = 1e-9;
  const double last = std::min<double>(((given[1] - given[0]) / step) + slack, max_cases);
  Numbers values;
  while (static_cast<double>(values.size()) <= last) {
    const double value = given[0] + (static_cast<double>(values.size()) * step);
    values.push_back(std::abs(value / step) < slack && !values.empty() ? 0 : value);
  }
  return values;
}

Numbers powers_of_two(const Numbers& given) {
  Numbers values;
  if (given.size() != 2) return values;
  for (int exponent = given[0] > 0 ? std::ilogb(given[0]) : 0; std::ldexp(1, exponent) <= given[1];
       ++exponent) {
    if (const double power = std::ldexp(1, exponent); power >= given[0]) values.push_back(power);
  }
  return values;
}

}  // namespace

void expand_series(Node& axis, Diagnostics& diagnostics) {
  if (!axis.is(Kind::map) || axis.children.size() != 1) return;
  const Node form = axis.children.front();
  const bool is_range = form.key == "range";
  if (!is_range && form.key != "powers_of_two") return;
  const Numbers values = is_range ? range_of(numbers_in(form)) : powers_of_two(numbers_in(form));
  Node list{.kind = Kind::list, .place = axis.place};
  if (values.empty()) {
    if (std::ranges::count(form.children, Kind::invalid, &Node::kind) == 0) {
      diagnostics.wrong_type(
          form, form.key,
          is_range ? "[FIRST, LAST] or [FIRST, LAST, STEP], with a step that leads to the last"
                   : "[LOW, HIGH] with a power of two between them, such as [16, 4096]");
    }
    list.kind = Kind::invalid;
  } else if (values.size() > max_cases) {
    diagnostics.add(form.place, fmt::format("this range has more than {} values; give it a step",
                                            results::format(max_cases, "")));
    list.kind = Kind::invalid;
  } else {
    for (const double value : values) {
      const bool is_whole = value == std::round(value);
      list.children.push_back({.kind = Kind::scalar,
                               .place = form.place,
                               .text = fmt::format("{:.{}g}", value, is_whole ? 15 : 12)});
    }
  }
  axis.take_value(std::move(list));
}

}  // namespace harness::suite
