// Deterministic mode, which lists the ops that have no such form and doesn't fail on them.
#pragma once

#include <c10/util/Exception.h>
#include <harness/plugin.hpp>

#include <set>
#include <string>

namespace torch_train {

class Determinism : private c10::WarningHandler {
 public:
  explicit Determinism(bool on);

  // It begins by only warning. Attention then keeps its faster kernel, though it has a
  // deterministic one, so the mode becomes strict after a first step in which no op lacked one.
  void after_step();

  // Lists the ops that had no deterministic form.
  void report(harness::State& state);

 private:
  void process(const c10::Warning& warning) override;
  bool note(const std::string& warning);

  bool on_;
  bool has_stepped_ = false;
  std::set<std::string> lacking_, opted_out_;
  c10::WarningHandler* next_ = c10::WarningUtils::get_warning_handler();
  c10::WarningUtils::WarningHandlerGuard guard_{this};
};

}  // namespace torch_train
