// Reading parameters and documents that the host holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <string>
#include <type_traits>

#include "host.hpp"
#include "json.hpp"

namespace harness {

// A parameter, a part of one, or a part of a JSON document. It is a handle, valid until the
// component returns. Reading it as the wrong type throws an Error that names it.
class Value {
 public:
  explicit Value(const harness_value* handle) : handle_(detail::require(handle)) {}

  [[nodiscard]] bool is_null() const { return kind() == HARNESS_VALUE_NULL; }
  [[nodiscard]] bool is_list() const { return kind() == HARNESS_VALUE_LIST; }
  [[nodiscard]] bool is_map() const { return kind() == HARNESS_VALUE_MAP; }
  [[nodiscard]] std::uint32_t kind() const { return detail::host->value_kind(handle_); }

  // The dotted path, for messages.
  [[nodiscard]] std::string name() const { return detail::host->value_name(handle_); }

  [[nodiscard]] std::size_t size() const { return detail::host->value_size(handle_); }
  [[nodiscard]] Value at(std::size_t index) const {
    return Value(detail::host->value_at(handle_, index));
  }
  [[nodiscard]] std::string key(std::size_t index) const {
    return detail::require(detail::host->value_key(handle_, index));
  }
  [[nodiscard]] bool contains(const std::string& key) const {
    return detail::host->value_find(handle_, key.c_str()) != nullptr;
  }
  Value operator[](const std::string& key) const {
    return Value(detail::host->value_find(handle_, key.c_str()));
  }

  [[nodiscard]] std::string json() const {
    return detail::require(detail::host->value_json(handle_));
  }

  // T is bool, a number, std::string, std::filesystem::path (made absolute), Value, or a
  // std::vector or string-keyed std::map of those.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_same_v<T, Value>) {
      return *this;
    } else if constexpr (std::is_same_v<T, bool>) {
      int result = 0;
      detail::require(detail::host->value_bool(handle_, &result));
      return result != 0;
    } else if constexpr (std::is_integral_v<T>) {
      return as_integer<T>();
    } else if constexpr (std::is_floating_point_v<T>) {
      double result = 0;
      detail::require(detail::host->value_float(handle_, &result));
      return static_cast<T>(result);
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      return detail::require(detail::host->value_path(handle_));
    } else if constexpr (detail::IsList<T>::value) {
      if (!is_list()) throw Error("'" + name() + "' must be a list");
      T result;
      result.reserve(size());
      for (std::size_t i = 0; i < size(); ++i) result.push_back(at(i).as<typename T::value_type>());
      return result;
    } else if constexpr (detail::IsMap<T>::value) {
      if (!is_map()) throw Error("'" + name() + "' must be a map");
      T result;
      for (std::size_t i = 0; i < size(); ++i) {
        result.emplace(key(i), at(i).as<typename T::mapped_type>());
      }
      return result;
    } else if constexpr (std::is_same_v<T, std::string>) {
      return detail::require(detail::host->value_string(handle_));
    } else {
      static_assert(std::is_same_v<T, std::string>,
                    "a parameter is read as bool, a number, std::string, std::filesystem::path or "
                    "harness::Value, or as a std::vector or string-keyed std::map of those");
      std::abort();
    }
  }

 private:
  template <class T>
  [[nodiscard]] T as_integer() const {
    std::int64_t wide = 0;
    detail::require(detail::host->value_int(handle_, &wide));
    const auto narrow = static_cast<T>(wide);
    if (static_cast<std::int64_t>(narrow) != wide || (std::is_unsigned_v<T> && wide < 0)) {
      throw Error("'" + name() + "' is " + std::to_string(wide) + ", but must be from " +
                  std::to_string(std::numeric_limits<T>::min()) + " to " +
                  std::to_string(std::numeric_limits<T>::max()));
    }
    return narrow;
  }

  const harness_value* handle_;
};

}  // namespace harness
