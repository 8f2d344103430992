// The plugin SDK: header-only C++17 over abi.h, using the standard library alone.
//
//   HARNESS_PLUGIN("mine", "1.0");
//
//   static void sum(harness::State& state) {
//     const std::vector<float> xs(state.param<int>("size"), 1.0F);  // set-up: once, untimed
//     state.measure([&] { harness::keep(std::accumulate(xs.begin(), xs.end(), 0.0F)); });
//   }
//   HARNESS_BENCHMARK(sum).param("size", 1024, "Elements to add");
#pragma once

#include "abi.h"
#include "detail/check.hpp"
#include "detail/declaration.hpp"
#include "detail/event.hpp"
#include "detail/range.hpp"
#include "detail/registry.hpp"
#include "detail/report.hpp"
#include "detail/state.hpp"
#include "detail/type_axes.hpp"

// Defines the entry point. It stands once in a plugin, outside any namespace.
#define HARNESS_PLUGIN(name, version)                                                     \
  extern "C" const harness_plugin* harness_plugin_entry(const harness_host* host) {       \
    static harness_plugin plugin{HARNESS_PLUGIN_HEADER, name, version, nullptr, nullptr}; \
    return ::harness::detail::enter(host, plugin);                                        \
  }                                                                                       \
  static_assert(true, "")

// Each declares a component named after its function, and goes on as a harness::Declaration.
// The function may be a template's instance, such as copy<float, 4>.
#define HARNESS_BENCHMARK(...) HARNESS_DETAIL_DECLARE(BENCHMARK, State, __VA_ARGS__)
#define HARNESS_CHECKER(...) HARNESS_DETAIL_DECLARE(CHECKER, Check, __VA_ARGS__)
#define HARNESS_ANALYZER(...) HARNESS_DETAIL_DECLARE(ANALYZER, Analysis, __VA_ARGS__)
#define HARNESS_REPORTER(...) HARNESS_DETAIL_DECLARE(REPORTER, Report, __VA_ARGS__)

// A benchmark that is a template, with a harness::types axis for each of its parameters:
//   HARNESS_TYPED_BENCHMARK(sum, harness::types<float, double>());
#define HARNESS_TYPED_BENCHMARK(function, ...)                                            \
  HARNESS_DETAIL_REGISTRATION = ::harness::detail::declare_typed(                         \
      #function,                                                                          \
      [](auto& harness_role, auto... harness_tags)                                        \
          -> decltype((function<typename decltype(harness_tags)::Type...>)(harness_role), \
                      void()) {                                                           \
        (function<typename decltype(harness_tags)::Type...>)(harness_role);               \
      },                                                                                  \
      __VA_ARGS__)

// Records in the results the version of a library that the plugin uses.
#define HARNESS_LIBRARY(name, version) \
  HARNESS_DETAIL_REGISTRATION { name, version }

#define HARNESS_DETAIL_JOIN(a, b) a##b
#define HARNESS_DETAIL_NAME(number) HARNESS_DETAIL_JOIN(harness_registration_, number)
// clang-format off
#ifdef __clang__  // which calls __COUNTER__ an extension from version 22 on
#define HARNESS_DETAIL_UNIQUE_NAME \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunknown-warning-option\"") \
  _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"") \
  HARNESS_DETAIL_NAME(__COUNTER__) _Pragma("clang diagnostic pop")
#else
#define HARNESS_DETAIL_UNIQUE_NAME HARNESS_DETAIL_NAME(__COUNTER__)
#endif
// clang-format on
#define HARNESS_DETAIL_REGISTRATION \
  [[maybe_unused]] static const ::harness::detail::Registration HARNESS_DETAIL_UNIQUE_NAME
// The lambda lets the function share its name with others, such as <cmath>'s exp.
#define HARNESS_DETAIL_DECLARE(role, Argument, ...)                              \
  HARNESS_DETAIL_REGISTRATION = ::harness::detail::declare<::harness::Argument>( \
      HARNESS_ROLE_##role, #__VA_ARGS__,                                         \
      [](::harness::Argument& harness_role) { (__VA_ARGS__)(harness_role); })
