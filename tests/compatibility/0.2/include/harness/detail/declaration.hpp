// What follows HARNESS_BENCHMARK(f) and its siblings: the component's name, help and parameters.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.hpp"
#include "parameter.hpp"
#include "state.hpp"

namespace harness {
namespace detail {

using Entry = std::function<void(harness_context*)>;

template <class Role>
Entry entry(std::function<void(Role&)> function) {
  return [function = std::move(function)](harness_context* context) {
    Role role(context);
    function(role);
  };
}

}  // namespace detail

// Those from `low` to `high`, both included, for Declaration::sweep.
inline std::vector<std::int64_t> powers_of_two(std::int64_t low, std::int64_t high) {
  std::vector<std::int64_t> values;
  for (unsigned exponent = 0; exponent < 63; ++exponent) {
    const auto power = static_cast<std::int64_t>(std::uint64_t{1} << exponent);
    if (power >= low && power <= high) values.push_back(power);
  }
  return values;
}

class Declaration {
 public:
  Declaration(std::uint32_t role, std::string called, detail::Entry run)
      : role_(role), name_(std::move(called)), run_(std::move(run)) {}

  // In place of the function's name.
  Declaration& name(std::string text) {
    name_ = std::move(text);
    return *this;
  }

  Declaration& help(std::string text) {
    help_ = std::move(text);
    return *this;
  }

  // A parameter with its default's type: bool, a number, text, a std::filesystem::path (which must
  // exist), or a std::vector or string-keyed std::map of those.
  template <class T>
  Declaration& param(const std::string& called, const T& fallback, const std::string& text = {}) {
    if constexpr (detail::is_parameter_type<T>()) {
      return add<T>(called, Datum(fallback), text);
    } else {
      return add<T>(called, std::nullopt, text);  // which says what is wrong
    }
  }

  // A parameter that the suite must set. Here T may also be Value, which takes anything.
  template <class T>
  Declaration& required(const std::string& called, const std::string& text = {}) {
    return add<T>(called, std::nullopt, text);
  }

  // A parameter with no default. Context::has says whether it was set.
  template <class T>
  Declaration& optional(const std::string& called, const std::string& text = {}) {
    return add<T>(called, Datum(), text);
  }

  // Benchmarks: a parameter that makes a case of each value, as a matrix axis does, unless the
  // suite sets it.
  template <class T>
  Declaration& sweep(const std::string& called, const std::vector<T>& values,
                     const std::string& text = {}) {
    add<T>(called, std::nullopt, text);
    if constexpr (detail::is_parameter_type<T>()) last().sweep = Datum(values);
    return *this;
  }

  template <class T>
  Declaration& sweep(const std::string& called, std::initializer_list<T> values,
                     const std::string& text = {}) {
    return sweep(called, std::vector<T>(values), text);
  }

  // Declares whatever `shared` does, such as parameters that several components have.
  Declaration& with(const std::function<void(Declaration&)>& shared) {
    shared(*this);
    return *this;
  }

  // The next four refine the parameter declared last.

  // The only values of a string, or the names that a path takes besides files.
  Declaration& choices(std::vector<std::string> names) {
    last().choices = std::move(names);
    return *this;
  }

  Declaration& at_least(double minimum) {
    last().minimum = minimum;
    return *this;
  }

  Declaration& at_most(double maximum) {
    last().maximum = maximum;
    return *this;
  }

  // A type that C++ has no name for, as abi.h spells it: "output", "string|list<string>".
  Declaration& type(std::string spelling) {
    last().type = std::move(spelling);
    return *this;
  }

  // Benchmarks: a default for one of the suite's `measure` keys, such as ("warmup", "0").
  Declaration& measure(const std::string& key, const std::string& value) {
    measure_.add(key, value);
    return *this;
  }

  // Benchmarks: `function` may replace each case by several, before the run.
  Declaration& expand(std::function<void(Expansion&)> function) {
    expand_ = detail::entry(std::move(function));
    return *this;
  }

  // The plugin's name alone means this one, though others have the same role.
  Declaration& as_default() {
    flags_ |= HARNESS_COMPONENT_DEFAULT;
    return *this;
  }

  // Benchmarks: the workers run inside the case's Python.
  Declaration& in_python() {
    flags_ |= HARNESS_COMPONENT_IN_PYTHON;
    return *this;
  }

  // Benchmarks: likewise, but only when a parameter of the type `source` names a .py file.
  Declaration& in_python_for_py_source() {
    flags_ |= HARNESS_COMPONENT_IN_PYTHON_FOR_PY_SOURCE;
    return *this;
  }

  // Reporters: with no path, write SUITE.`suffix` in the output folder, not to standard output.
  // With FOLDER/SUFFIX, each report is a new file in that folder.
  Declaration& extension(std::string suffix) {
    extension_ = std::move(suffix);
    return *this;
  }

  // Reporters: start with the run, and receive its updates.
  Declaration& live() {
    flags_ |= HARNESS_COMPONENT_LIVE;
    return *this;
  }

  // Reporters: `function` watches every measuring process, timed samples included.
  Declaration& trace(std::function<void(Check&)> function) {
    trace_ = detail::entry(std::move(function));
    return *this;
  }

  // Valid until this object changes or moves.
  const harness_component* to_abi() {
    param_pointers_.clear();
    for (detail::Parameter& parameter : params_) param_pointers_.push_back(parameter.to_abi());
    param_pointers_.push_back(nullptr);
    view_ = {sizeof view_,
             role_,
             flags_,
             name_.c_str(),
             help_.c_str(),
             param_pointers_.data(),
             this,
             call<&Declaration::run_>,
             measure_.to_abi(),
             expand_ ? call<&Declaration::expand_> : nullptr,
             extension_.empty() ? nullptr : extension_.c_str(),
             trace_ ? call<&Declaration::trace_> : nullptr};
    return &view_;
  }

 private:
  template <detail::Entry Declaration::* Member>
  static harness_status call(void* self, harness_context* context) {
    return detail::guard(context, [&] { (static_cast<Declaration*>(self)->*Member)(context); });
  }

  template <class T>
  Declaration& add(const std::string& called, std::optional<Datum> fallback,
                   const std::string& text) {
    static_assert(detail::is_parameter_type<T>(),
                  "a parameter is a bool, a number, text, a std::filesystem::path or a "
                  "harness::Value, or a std::vector or string-keyed std::map of those");
    detail::Parameter& parameter = params_.emplace_back();
    parameter.name = called;
    parameter.type = detail::type_name<T>();
    parameter.fallback = std::move(fallback);
    parameter.help = text;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      parameter.minimum = static_cast<double>(std::numeric_limits<T>::min());
      parameter.maximum = static_cast<double>(std::numeric_limits<T>::max());
    }
    return *this;
  }

  detail::Parameter& last() {
    if (params_.empty()) throw Error(name_ + " refines a parameter before it declares one");
    return params_.back();
  }

  std::uint32_t role_;
  std::uint32_t flags_ = 0;
  std::string name_;
  std::string help_;
  std::string extension_;
  std::vector<detail::Parameter> params_;
  detail::Pairs measure_;
  detail::Entry run_;
  detail::Entry expand_;
  detail::Entry trace_;
  std::vector<const harness_param*> param_pointers_;
  harness_component view_{};
};

}  // namespace harness
