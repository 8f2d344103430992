// A shared library that the machine may lack, and whose functions return 0 for success.
#pragma once

#include <dlfcn.h>

#include <optional>

namespace harness::base {

// It is never closed, since drivers leave threads running.
class CLibrary {
 public:
  explicit CLibrary(const char* file, int flags = 0) : handle_(::dlopen(file, RTLD_LAZY | flags)) {}

  [[nodiscard]] bool is_open() const { return handle_ != nullptr; }

  // Nothing if the library or the function is missing. The arguments must have the very types that
  // the function takes.
  template <class Result = int, class... Arguments>
  [[nodiscard]] std::optional<Result> call(const char* name, Arguments... arguments) const {
    void* const function = is_open() ? ::dlsym(handle_, name) : nullptr;
    if (function == nullptr) return std::nullopt;
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

  template <class... Arguments>
  [[nodiscard]] bool succeeds(const char* name, Arguments... arguments) const {
    return call(name, arguments...) == 0;
  }

 private:
  void* handle_;
};

}  // namespace harness::base
