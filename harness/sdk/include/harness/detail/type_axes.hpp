// Type axes: a benchmark that is a template, with a case for each of its arguments.
#pragma once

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

// As people write it, without the standard library's default arguments and inner namespaces.
inline std::string as_written(std::string name) {
  for (const char* hidden : {"(anonymous namespace)::", "__cxx11::", "__1::"})
    replace_all(name, hidden, "");
  replace_all(name, " >", ">");
  for (const std::string usual :
       {"allocator", "char_traits", "default_delete", "equal_to", "hash", "less"}) {
    const std::string start = ", std::" + usual + '<';
    for (std::size_t at = name.find(start); at != std::string::npos; at = name.find(start)) {
      std::size_t end = at + start.size();
      for (int depth = 1; depth > 0 && end < name.size(); ++end)
        depth += (name[end] == '<' ? 1 : 0) - (name[end] == '>' ? 1 : 0);
      name.erase(at, end - at);
    }
  }
  replace_all(name, "basic_string<char>", "string");
  return name;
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
