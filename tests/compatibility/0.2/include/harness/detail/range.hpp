// Named parts of a body, which say where its time goes.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <typeinfo>
#include <utility>

#include "host.hpp"

namespace harness {

// Tells things of one name apart: "Conv", then "Conv_2", "Conv_3".
class RangeNames {
 public:
  std::string next(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const std::size_t count = ++counts_[name];
    return count == 1 ? name : name + '_' + std::to_string(count);
  }

  // By the type's own name, without its namespaces and template arguments.
  std::string next(const std::type_info& type) {
    std::string name;
    int depth = 0;
    const std::string whole = detail::demangled(type);
    for (const char c : whole) {
      if (c == '<' || c == '(') ++depth;
      if (depth == 0) name += c;
      if (depth == 0 && c == ':') name.clear();
      if (c == '>' || c == ')') --depth;
    }
    // GCC spells a lambda's type {lambda()#1}, and clang $_0 or 'lambda'().
    if (name.find_first_of("{$'") == 0) return next("lambda");
    return next(whole.find("(*)") != std::string::npos && name.back() == ' ' ? "function" : name);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> counts_;
};

template <class Callable>
class Ranged;

// Times its scope. Ranges nest, and work on any thread. They are collected from extra calls after
// the timed ones, so during timed samples a Range costs one load and a branch.
class Range {
 public:
  explicit Range(const char* name) noexcept : open_(detail::wanted(HARNESS_EVENT_RANGE_BEGIN)) {
    if (__builtin_expect(static_cast<long>(open_), 0) != 0) detail::host->range_begin(name);
  }
  explicit Range(const std::string& name) noexcept : Range(name.c_str()) {}

  // One of a series, such as steps. Timelines show the number, and results add the series up.
  Range(const char* name, std::int64_t number) noexcept
      : open_(detail::wanted(HARNESS_EVENT_RANGE_BEGIN)) {
    if (open_) detail::host->range_begin_numbered(name, number);
  }

  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;

  ~Range() {
    if (open_) detail::host->range_end();
  }

  // A copy of `callable`, each call of which is a range. Pass std::ref to wrap the thing itself.
  template <class Callable>
  static Ranged<Callable> wrap(std::string name, Callable callable) {
    return {std::move(name), std::move(callable)};
  }

  // The same, named after its type. A plugin's later ones of that type get _2, _3.
  template <class Callable>
  static Ranged<Callable> wrap(Callable callable) {
    std::string name = type_names().next(type_of(callable));
    return wrap(std::move(name), std::move(callable));
  }

  // Adds a range that a device timed, inside this thread's open range. It ended `ago`.
  static void report(const char* name, Seconds time, Seconds ago = Seconds(0)) noexcept {
    if (!detail::wanted(HARNESS_EVENT_RANGE_BEGIN)) return;
    const Seconds ended = std::chrono::steady_clock::now().time_since_epoch() - ago;
    const harness_span span{sizeof span, name, nullptr, nullptr, time.count(), ended.count()};
    detail::host->range_span(&span);
  }

 private:
  HARNESS_LOCAL static RangeNames& type_names() {
    static RangeNames names;
    return names;
  }

#ifdef __cpp_rtti
  template <class T>
  static const std::type_info& type_of(const T& thing) {
    return typeid(thing);
  }
  template <class T>
  static const std::type_info& type_of(const std::reference_wrapper<T>& reference) {
    return typeid(reference.get());
  }
#endif

  bool open_;
};

// What Range::wrap returns.
template <class Callable>
class Ranged {
 public:
  Ranged(std::string name, Callable callable)
      : name_(std::move(name)), callable_(std::move(callable)) {}

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) {
    const Range range(name_);
    return std::invoke(callable_, std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    const Range range(name_);
    return std::invoke(callable_, std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  Callable callable_;
};

}  // namespace harness
