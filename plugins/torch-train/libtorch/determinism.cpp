#include "determinism.hpp"

#include <ATen/Context.h>

#include <algorithm>
#include <cstdlib>

namespace torch_train {

Determinism::Determinism(bool on) : on_(on) {
  if (on) ::setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);  // before cuBLAS starts
  at::globalContext().setDeterministicAlgorithms(on_, /*warn_only=*/true);
  at::globalContext().setDeterministicCuDNN(on_);
}

void Determinism::report(harness::State& state) {
  if (!on_) return;
  state.counter("nondeterministic_ops", ops_.size(), "", harness::Better::lower);
  if (ops_.empty()) return;
  state.finding(
      harness::Severity::warning,
      "these ops have no deterministic form, so runs can still differ: " + c10::Join(", ", ops_),
      "determinism");
}

void Determinism::process(const c10::Warning& warning) {
  if (!note(warning.msg())) next_->process(warning);
}

bool Determinism::note(const std::string& warning) {
  const std::size_t end = std::min(warning.find(" does not have a deterministic"),
                                   warning.find(" defaults to a non-deterministic"));
  if (end != std::string::npos) ops_.insert(warning.substr(0, end));
  return end != std::string::npos;
}

}  // namespace torch_train
