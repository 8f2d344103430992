// Type axes: a benchmark that is a template, with a case for each of its arguments.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "registry.hpp"

namespace harness {
namespace detail {

template <class T>
struct Tag {
  using Type = T;
};

template <class... Types>
struct TypeAxis {
  using First = Tag<std::tuple_element_t<0, std::tuple<Types...>>>;

  std::string name;
  std::vector<std::string> labels;
};

inline void replace_all(std::string& text, const std::string& old, const std::string& with) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old))
    text.replace(at, old.size(), with);
}

inline bool has_default_arguments(const std::string& name) {
  const std::vector<std::string> known{"basic_string",
                                       "basic_string_view",
                                       "deque",
                                       "forward_list",
                                       "list",
                                       "map",
                                       "multimap",
                                       "multiset",
                                       "priority_queue",
                                       "set",
                                       "unique_ptr",
                                       "unordered_map",
                                       "unordered_multimap",
                                       "unordered_multiset",
                                       "unordered_set",
                                       "vector"};
  // NOLINTNEXTLINE(modernize-use-ranges): the SDK is C++17
  return std::any_of(known.begin(), known.end(),
                     [&](const std::string& one) { return name == "std::" + one; });
}

// `text` ends with a template's last argument, and `marks` are the places of its '<' and commas.
// This drops its last arguments while they are the standard library's defaults.
inline void drop_default_arguments(std::string& text, std::vector<std::size_t> marks) {
  const std::size_t name = text.find_last_of("<( ", marks[0] - 1) + 1;
  if (!has_default_arguments(text.substr(name, marks[0] - name))) return;
  for (; marks.size() > 1; marks.pop_back()) {
    const std::string of_first = text.substr(marks[0], marks[1] - marks[0]) + '>';
    const std::string last = text.substr(marks.back());
    const std::string before_its_own = last.substr(0, last.find('<'));
    bool is_default = before_its_own == ", std::allocator";
    for (const char* usual : {"char_traits", "default_delete", "equal_to", "hash", "less"})
      is_default = is_default || last == std::string(", std::") + usual + of_first;
    if (!is_default) return;
    text.erase(marks.back());
  }
}

// As people write it, without the standard library's default arguments and inner namespaces.
inline std::string as_written(std::string name) {
  for (const char* hidden : {"(anonymous namespace)::", "__cxx11::", "__1::"})
    replace_all(name, hidden, "");
  replace_all(name, " >", ">");
  std::string text;
  std::vector<std::vector<std::size_t>> open;  // the marks of each bracket that is still open
  for (const char next : name) {
    if (next == '<' || next == '(') {
      open.push_back({text.size()});
    } else if (!open.empty() && next == ',') {
      open.back().push_back(text.size());
    } else if (!open.empty() && (next == '>' || next == ')')) {
      if (next == '>') drop_default_arguments(text, open.back());
      open.pop_back();
    }
    text += next;
  }
  replace_all(text, "basic_string<char>", "string");
  return text;
}

// From typeid, which GCC and Clang spell alike. The tag keeps a const or a reference.
template <class T>
std::string label_of() {
  const std::string tag = as_written(demangled(typeid(Tag<T>)));
  const std::size_t start = tag.find('<') + 1;
  return tag.substr(start, tag.size() - 1 - start);
}

template <class Function>
void call_with_types(State& /*state*/, const Function& function) {
  function();
}

// Calls `function` with a tag for the type that each axis's parameter names.
template <class Function, class... Types, class... Axes>
void call_with_types(State& state, const Function& function, const TypeAxis<Types...>& axis,
                     const Axes&... others) {
  if (axis.labels.size() != sizeof...(Types))
    throw Error("the type axis '" + axis.name + "' needs one label for each of its types");
  const auto wanted = state.param<std::string>(axis.name);
  if (std::count(axis.labels.begin(), axis.labels.end(), wanted) > 1)
    throw Error("the type axis '" + axis.name + "' has two types with the label '" + wanted +
                "'; give harness::types a label for each");
  auto label = axis.labels.begin();
  const auto call_if_wanted = [&](auto tag) {
    if (*label++ != wanted) return false;
    call_with_types(state, [&](auto... rest) { function(tag, rest...); }, others...);
    return true;
  };
  (call_if_wanted(Tag<Types>{}) || ...);
}

template <class Function, class... Axes>
HARNESS_LOCAL Declaration& declare_typed(const char* name, Function function, const Axes&... axes) {
  constexpr bool fits = std::is_invocable_v<Function&, State&, typename Axes::First...>;
  static_assert(fits,
                "a typed benchmark is a template with a type parameter for each axis, and a "
                "function of a harness::State&");
  Declaration& declared = declare<State>(HARNESS_ROLE_BENCHMARK, name, [=](State& state) {
    if constexpr (fits)
      call_with_types(state, [&](auto... tags) { function(state, tags...); }, axes...);
  });
  (declared.sweep(axes.name, axes.labels).choices(axes.labels), ...);
  return declared;
}

}  // namespace detail

// An axis for HARNESS_TYPED_BENCHMARK. It is the parameter `name`, whose values are the `labels`,
// or by default the types' names.
template <class... Types>
detail::TypeAxis<Types...> types(std::string name = "type", std::vector<std::string> labels = {}) {
  if (labels.empty()) labels = {detail::label_of<Types>()...};
  return {std::move(name), std::move(labels)};
}

}  // namespace harness
