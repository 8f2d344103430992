// Deterministic mode, which warns and never throws.
#pragma once

#include <c10/util/Exception.h>
#include <harness/plugin.hpp>

#include <set>
#include <string>

namespace torch_train {

class Determinism : private c10::WarningHandler {
 public:
  explicit Determinism(bool on);

  // Lists the ops that had no deterministic form.
  void report(harness::State& state);

 private:
  void process(const c10::Warning& warning) override;
  bool note(const std::string& warning);

  bool on_;
  std::set<std::string> ops_;
  c10::WarningHandler* next_ = c10::WarningUtils::get_warning_handler();
  c10::WarningUtils::WarningHandlerGuard guard_{this};
};

}  // namespace torch_train
