// The plugin's link to the host, and how errors cross it.
#pragma once

#include <cxxabi.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <typeinfo>

#include "../abi.h"

// GCC makes inline variables unique across a whole process unless they are hidden, which would
// give every plugin in it the same registry.
#define HARNESS_LOCAL __attribute__((visibility("hidden")))

namespace harness {

using Seconds = std::chrono::duration<double>;

// Fails the component with exactly this message. Other exceptions are reported with their type.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

HARNESS_LOCAL inline const harness_host* host = nullptr;

// Static constructors run before the host is known, and may well open a Range.
HARNESS_LOCAL inline const std::uint64_t nobody = 0;
HARNESS_LOCAL inline const std::uint64_t* listening = &nobody;

inline bool wanted(std::uint64_t kinds) noexcept {
  return (__atomic_load_n(listening, __ATOMIC_RELAXED) & kinds) != 0;
}

// Unwinds a component that has skipped. Not a std::exception, so that handlers let it through.
struct Skipped {};

inline void require(harness_status status) {
  if (status != HARNESS_OK) throw Error(host->last_error());
}

template <class T>
T* require(T* result) {
  if (result == nullptr) throw Error(host->last_error());
  return result;
}

inline std::string demangled(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

inline std::string current_exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  return type == nullptr ? "unknown type" : demangled(*type);
}

// Runs plugin code that the host called, and turns its exception into a failure.
template <class Function>
harness_status guard(harness_context* context, Function&& function) noexcept {
  try {
    function();
    return HARNESS_OK;
  } catch (const Skipped&) {
    return HARNESS_FAILED;
  } catch (const Error& error) {
    host->fail(context, error.what());
  } catch (const std::exception& error) {
    host->fail(context, ("threw " + current_exception_type() + ": " + error.what()).c_str());
  } catch (...) {
    host->fail(context, ("threw an exception of type " + current_exception_type()).c_str());
  }
  return HARNESS_FAILED;
}

}  // namespace detail

enum class LogLevel : std::uint8_t {
  debug = HARNESS_LOG_DEBUG,
  info = HARNESS_LOG_INFO,
  warning = HARNESS_LOG_WARNING,
  error = HARNESS_LOG_ERROR,
};

// Writes to the harness's log. Levels below warning show only under -v.
inline void log(LogLevel level, const std::string& message) {
  if (detail::host != nullptr)
    detail::host->log(static_cast<std::uint32_t>(level), message.c_str());
}

}  // namespace harness
