// A declared parameter, and the ABI's name for each C++ type.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "json.hpp"
#include "value.hpp"

namespace harness::detail {

template <class T>
constexpr bool is_parameter_type() {
  if constexpr (IsList<T>::value) {
    return is_parameter_type<typename T::value_type>();
  } else if constexpr (IsMap<T>::value) {
    return is_parameter_type<typename T::mapped_type>();
  } else {
    return std::is_arithmetic_v<T> || std::is_same_v<T, std::filesystem::path> ||
           std::is_same_v<T, Value> || std::is_same_v<T, Datum> ||
           std::is_convertible_v<T, std::string_view>;
  }
}

template <class T>
std::string type_name() {
  if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_integral_v<T>) {
    return "int";
  } else if constexpr (std::is_floating_point_v<T>) {
    return "float";
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return "path";
  } else if constexpr (IsList<T>::value) {
    return "list<" + type_name<typename T::value_type>() + ">";
  } else if constexpr (IsMap<T>::value) {
    return "map<" + type_name<typename T::mapped_type>() + ">";
  } else if constexpr (std::is_same_v<T, Value> || std::is_same_v<T, Datum>) {
    return "any";
  } else {
    return "string";
  }
}

struct Parameter {
  std::string name;
  std::string type;
  std::optional<Datum> fallback;  // nothing makes it required
  std::string help;
  std::vector<std::string> choices;
  std::optional<double> minimum;
  std::optional<double> maximum;
  std::optional<Datum> sweep;

  // Valid until this object changes or moves.
  const harness_param* to_abi() {
    choice_pointers.clear();
    for (const std::string& choice : choices) choice_pointers.push_back(choice.c_str());
    choice_pointers.push_back(nullptr);
    view = {sizeof view,
            name.c_str(),
            type.c_str(),
            fallback ? fallback->json().c_str() : nullptr,
            help.c_str(),
            choice_pointers.data(),
            minimum ? &*minimum : nullptr,
            maximum ? &*maximum : nullptr,
            sweep ? sweep->json().c_str() : nullptr};
    return &view;
  }

  std::vector<const char*> choice_pointers;
  harness_param view{};
};

// Names and values, kept so that they can be handed over as a list of harness_pair.
class Pairs {
 public:
  void add(const std::string& name, const std::string& value) { pairs_[name] = value; }

  const harness_pair* to_abi() {
    views_.clear();
    for (const auto& [name, value] : pairs_) views_.push_back({name.c_str(), value.c_str()});
    views_.push_back({nullptr, nullptr});
    return views_.data();
  }

 private:
  std::map<std::string, std::string> pairs_;
  std::vector<harness_pair> views_;
};

}  // namespace harness::detail
