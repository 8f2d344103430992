// Which part of a model a thread is in.
#pragma once

#include <ATen/record_function.h>
#include <torch/csrc/jit/runtime/interpreter.h>

#include <string>
#include <vector>

namespace harness::detail {

// The modules that TorchScript's interpreter is in on this thread, below the top one.
inline std::vector<std::string> script_modules() {
  std::vector<std::string> modules;
  // A frame reads TOP(Net)::forward.body(Sequential)::forward.0(Linear)::forward.aten::linear.
  for (const std::string& frame : torch::jit::currentModuleHierarchy()) {
    for (std::size_t open = 0; (open = frame.find('(', open + 1)) != std::string::npos;) {
      const std::size_t start = frame.rfind('.', open) + 1;
      const std::string name = frame.substr(start, open - start);
      if (name == "TOP" || name == "SELF" || name == "UNKNOWN_INSTANCE") continue;
      modules.push_back(name);
    }
  }
  return modules;
}

// Follows one thread's RECORD_USER_SCOPEs and record_functions, for one LibTorch callback.
class TorchScopes {
 public:
  void begin(const at::RecordFunction& function) {
    if (function.scope() == at::RecordScope::USER_SCOPE) open_.emplace_back(function.name());
  }

  void end(const at::RecordFunction& function) {
    if (function.scope() == at::RecordScope::USER_SCOPE && !open_.empty()) open_.pop_back();
  }

  // The innermost one's name, and after it the path of the TorchScript module that is running.
  [[nodiscard]] std::string path() const {
    std::string dotted = open_.empty() ? "" : open_.back();
    for (const std::string& script : script_modules())
      dotted += (dotted.empty() ? "" : ".") + script;
    return dotted;
  }

 private:
  std::vector<std::string> open_;
};

}  // namespace harness::detail
