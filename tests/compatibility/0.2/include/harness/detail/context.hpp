// What a component of any role can do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "host.hpp"
#include "section.hpp"
#include "value.hpp"

namespace harness {

enum class Severity : std::uint8_t {
  info = HARNESS_INFO,
  warning = HARNESS_WARNING,
  error = HARNESS_ERROR,
};

class Context {
 public:
  explicit Context(harness_context* handle) : handle_(handle) {}

  // A declared parameter, as any type that Value::as takes.
  template <class T = Value>
  [[nodiscard]] T param(const std::string& name) const {
    return Value(detail::host->param(handle_, name.c_str())).as<T>();
  }

  // Whether an optional parameter was set.
  [[nodiscard]] bool has(const std::string& name) const { return !param(name).is_null(); }

  // A parameter as an absolute path, resolved from where the user wrote it. Empty if not set.
  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return param<std::filesystem::path>(name);
  }

  // Parses JSON text.
  [[nodiscard]] Value parse(const std::string& json) const {
    return Value(detail::host->parse_json(handle_, json.c_str()));
  }

  // An error fails the gate. `check` names the finding's kind; by default, the component's name.
  void finding(Severity severity, const std::string& message, const std::string& check = {}) {
    detail::host->finding(handle_, static_cast<std::uint32_t>(severity),
                          check.empty() ? nullptr : check.c_str(), message.c_str());
  }

  void section(const Table& table) { add_section(table.datum()); }
  void section(const KeyValues& list) { add_section(list.datum()); }

  // Ends the component, and has it reported as skipped.
  [[noreturn]] void skip(const std::string& reason) {
    detail::host->skip(handle_, reason.c_str());
    throw detail::Skipped{};
  }

  // For a benchmark, its checkers and its tracers.
  [[nodiscard]] std::string case_id() const { return detail::host->case_id(handle_); }

  // For a reporter and its tracer: a folder in which each process of the run may leave a file for
  // the report. It may not exist yet. Empty outside `harness run`, where nothing is traced.
  [[nodiscard]] std::filesystem::path spool() const {
    const char* folder = detail::host->spool(handle_);
    return folder == nullptr ? "" : folder;
  }

  // The case's Python, as a program to run. Empty if there is none.
  [[nodiscard]] std::filesystem::path python() const { return detail::host->python(handle_); }

  // In a benchmark declared in_python(): calls MODULE:NAME of the harness's Python package, and
  // returns its result as JSON text.
  std::string call_python(const std::string& function, const Datum& argument = {}) {
    return detail::require(
        detail::host->call_python(handle_, function.c_str(), argument.json().c_str()));
  }

  // For calls into abi.h.
  [[nodiscard]] harness_context* handle() const { return handle_; }

 private:
  void add_section(const Datum& datum) {
    detail::require(detail::host->section(handle_, datum.json().c_str()));
  }

  harness_context* handle_;
};

}  // namespace harness
