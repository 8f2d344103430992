// Any struct that the codec knows, filled from its list of fields.
#pragma once

#include "base/codec.hpp"
#include "parser.hpp"
#include "results/rules.hpp"

namespace parsers {

inline double any_number(Choices& choices) {
  const double digits = static_cast<double>(choices.below(1U << 30U)) / 7;
  return digits * choices.among({0.0, 1e-300, 1e-12, 1.0, 1e290});
}

inline harness::value::Value any_value(Choices& choices) {
  switch (choices.below(7)) {
    case 0:
      return {};
    case 1:
      return choices.one_in(2);
    case 2:
      return choices.among<std::int64_t>({0, -1, 42, INT64_MIN, INT64_MAX});
    case 3:
      return -any_number(choices);
    case 4:
      return harness::value::List{any_value(choices), any_value(choices)};
    case 5:
      return harness::value::Map{{choices.text(), any_value(choices)}};
    default:
      return choices.text();
  }
}

template <class T>
T arbitrary(Choices& choices) {
  using harness::value::detail::is;
  T item{};
  if constexpr (std::same_as<T, harness::value::Value>) {
    item = any_value(choices);
  } else if constexpr (std::is_enum_v<T>) {
    item = static_cast<T>(choices.below(names(item).size()));
  } else if constexpr (std::integral<T>) {
    item = static_cast<T>(choices.among({0, 1, 1000, INT32_MAX}));
  } else if constexpr (std::same_as<T, double> || std::same_as<T, harness::Seconds> ||
                       std::same_as<T, harness::Ratio>) {
    item = T{any_number(choices)};
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::filesystem::path>) {
    item = choices.text();
  } else if constexpr (is<T, std::optional>) {
    if (choices.one_in(2)) item = arbitrary<typename T::value_type>(choices);
  } else if constexpr (is<T, std::vector>) {
    while (choices.one_in(3)) item.push_back(arbitrary<typename T::value_type>(choices));
  } else if constexpr (is<T, std::map>) {
    while (choices.one_in(3)) item[choices.text()] = arbitrary<typename T::mapped_type>(choices);
  } else {
    const auto fill = [&]<class Field>(const char*, Field& field, auto...) {
      field = arbitrary<Field>(choices);
    };
    if constexpr (requires { T::fields(item, fill); }) {
      T::fields(item, fill);
    } else {
      auto& [first, second] = item;  // a Warmup or an Interval
      fill("", first);
      fill("", second);
    }
  }
  return item;
}

template <>
inline harness::results::Rate arbitrary(Choices& choices) {
  if (choices.one_in(4)) return {};
  return {choices.among({0.5, 200.0, 1e6})};
}

template <>
inline harness::Bytes arbitrary(Choices& choices) {
  return {choices.below(std::size_t{1} << 62U)};
}

template <>
inline harness::results::Count arbitrary(Choices& choices) {
  return {arbitrary<std::optional<std::uint64_t>>(choices)};
}

}  // namespace parsers
