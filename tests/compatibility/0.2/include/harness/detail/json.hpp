// Writes the little JSON that goes to the host: defaults, sections and added cases.
#pragma once

#include <cmath>
#include <filesystem>
#include <limits>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace harness {
namespace detail {

template <class T>
struct IsList : std::false_type {};
template <class T>
struct IsList<std::vector<T>> : std::true_type {};

template <class T>
struct IsMap : std::false_type {};
template <class T>
struct IsMap<std::map<std::string, T>> : std::true_type {};

inline std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string json = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || c == '"' || c == '\\') {
      json += {'\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16]};
    } else {
      json += c;
    }
  }
  return json + '"';
}

// With the fewest digits that read back the same, so that 0.1F shows as 0.1.
template <class Real>
std::string json_number(Real number) {
  if (!std::isfinite(number)) return "null";
  for (int digits = std::numeric_limits<Real>::digits10;; ++digits) {
    std::stringstream json;
    json.imbue(std::locale::classic());
    json.precision(digits);
    Real again = 0;
    json << number;
    json >> again;
    if (again == number || digits == std::numeric_limits<Real>::max_digits10) return json.str();
  }
}

}  // namespace detail

// A value on its way to the host. It is made implicitly from a bool, a number, text, a path, or a
// std::vector or string-keyed std::map of those.
class Datum {
 public:
  Datum() = default;

  template <class T>
  Datum(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      json_ = value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      json_ = std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      json_ = detail::json_number(value);
    } else if constexpr (std::is_base_of_v<std::filesystem::path, T>) {
      json_ = detail::json_string(value.string());
    } else if constexpr (detail::IsList<T>::value) {
      json_ = "[";
      for (const typename T::value_type& item : value) append(Datum(item).json_);
      json_ += ']';
    } else if constexpr (detail::IsMap<T>::value) {
      json_ = "{";
      for (const auto& [key, item] : value) {
        append(detail::json_string(key) + ':' + Datum(item).json_);
      }
      json_ += '}';
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      json_ = detail::json_string(value);
    } else {
      static_assert(std::is_convertible_v<const T&, std::string_view>,
                    "a value is a bool, a number, text or a std::filesystem::path, or a "
                    "std::vector or string-keyed std::map of those");
    }
  }

  [[nodiscard]] const std::string& json() const { return json_; }

 private:
  void append(const std::string& element) {
    if (json_.size() > 1) json_ += ',';
    json_ += element;
  }

  std::string json_ = "null";
};

using Fields = std::map<std::string, Datum>;

}  // namespace harness
