// Typed structs to and from values. A struct lists its fields once, for both directions:
//
//   static void fields(auto& self, auto&& field) { field("id", self.id, value::required); }
//
// An enum supplies `names(Enum)`, and anything else `to_value` and `from_value`, found by ADL.
// Decoding ignores unknown keys and leaves absent ones at their default, so formats can grow.
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/value.hpp"

namespace harness::value {

enum class Presence : std::uint8_t {
  usual,     // an empty optional is left out
  required,  // decoding fails without it
  nullable,  // an empty optional is written as null
};
inline constexpr Presence required = Presence::required;
inline constexpr Presence nullable = Presence::nullable;

template <class Enum>
  requires std::is_enum_v<Enum>
std::string name_of(Enum item) {
  return std::string(names(item).at(static_cast<std::size_t>(item)));
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto all = names(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is<Template<Arguments...>, Template> = true;

// Both add the way to the value at fault, so that messages read "cases.3.id: expected text".
[[noreturn]] void mismatch(std::string_view expected);
[[noreturn]] void rethrow_under(std::string_view key, const FormatError& error);

// Tools that rewrite JSON may turn 2 into 2.0.
std::int64_t expect_whole(const Value& value);

template <class T>
const T& expect(const Value& value, std::string_view expected) {
  const T* held = value.get<T>();
  if (held == nullptr) mismatch(expected);
  return *held;
}

}  // namespace detail

template <class T>
Value encode(const T& item) {
  if constexpr (requires { to_value(item); }) {
    return to_value(item);
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(item);
  } else if constexpr (detail::is<T, std::chrono::duration>) {
    return item.count();
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    return item.string();
  } else if constexpr (detail::is<T, std::optional>) {
    return item ? encode(*item) : Value();
  } else if constexpr (detail::is<T, std::vector>) {
    List list;
    list.reserve(item.size());
    for (const auto& element : item) list.push_back(encode(element));
    return list;
  } else if constexpr (detail::is<T, std::map>) {
    Map map;
    for (const auto& [key, element] : item) map.push_back({key, encode(element)});
    return map;
  } else if constexpr (std::constructible_from<Value, T>) {
    return item;
  } else {
    Map map;
    T::fields(item, [&]<class F>(const char* key, const F& field, Presence presence = {}) {
      if constexpr (detail::is<F, std::optional>) {
        if (!field && presence != nullable) return;
      }
      map.push_back({key, encode(field)});
    });
    return map;
  }
}

template <class T>
void decode_into(const Value& value, T& item);

namespace detail {

template <class T>
void decode_under(std::string_view key, const Value& value, T& item) {
  try {
    decode_into(value, item);
  } catch (const FormatError& error) {
    rethrow_under(key, error);
  }
}

template <class T>
void decode_struct(const Value& value, T& item) {
  expect<Map>(value, "an object");
  T::fields(item, [&](const char* key, auto& field, Presence presence = {}) {
    if (const Value* member = value.find(key)) {
      decode_under(key, *member, field);
    } else if (presence == required) {
      mismatch(std::string("the key '") + key + "'");
    }
  });
}

}  // namespace detail

template <class T>
void decode_into(const Value& value, T& item) {
  if constexpr (requires { from_value(value, item); }) {
    from_value(value, item);
  } else if constexpr (std::same_as<T, Value>) {
    item = value;
  } else if constexpr (std::is_enum_v<T>) {
    const auto& name = detail::expect<std::string>(value, "text");
    const auto known = from_name<T>(name);
    if (!known) detail::mismatch("a known name, not '" + name + "'");
    item = *known;
  } else if constexpr (std::same_as<T, bool>) {
    item = detail::expect<bool>(value, "true or false");
  } else if constexpr (std::integral<T>) {
    const std::int64_t whole = detail::expect_whole(value);
    if (!std::in_range<T>(whole)) detail::mismatch("a number in range");
    item = static_cast<T>(whole);
  } else if constexpr (std::same_as<T, double> || detail::is<T, std::chrono::duration>) {
    const auto number = value.number();
    if (!number) detail::mismatch("a number");
    item = T(*number);
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::filesystem::path>) {
    item = detail::expect<std::string>(value, "text");
  } else if constexpr (detail::is<T, std::optional>) {
    T decoded;
    if (!value.is_null()) decode_into(value, *(decoded = typename T::value_type{}));
    item = std::move(decoded);
  } else if constexpr (detail::is<T, std::vector>) {
    const auto& list = detail::expect<List>(value, "a list");
    item = T(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) {
      detail::decode_under(std::to_string(i), list[i], item[i]);
    }
  } else if constexpr (detail::is<T, std::map>) {
    for (const auto& [key, member] : detail::expect<Map>(value, "an object")) {
      detail::decode_under(key, member, item[key]);
    }
  } else {
    detail::decode_struct(value, item);
  }
}

template <class T>
T decode(const Value& value) {
  T item{};
  decode_into(value, item);
  return item;
}

template <class T>
std::string encode_json(const T& item) {
  return to_json(encode(item));
}

template <class T>
T decode_json(std::string_view text) {
  return decode<T>(parse_json(text));
}

}  // namespace harness::value
