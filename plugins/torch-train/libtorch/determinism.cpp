#include "determinism.hpp"

#include <ATen/Context.h>

#include <cstdlib>
#include <utility>

namespace torch_train {

Determinism::Determinism(bool on) : on_(on) {
  if (on) ::setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);  // before cuBLAS starts
  at::globalContext().setDeterministicAlgorithms(on_, /*warn_only=*/true);
  at::globalContext().setDeterministicCuDNN(on_);
}

void Determinism::after_step() {
  if (std::exchange(has_stepped_, true) || !on_ || opted_out_.empty() || !lacking_.empty()) return;
  at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/false);
  opted_out_.clear();
}

void Determinism::report(harness::State& state) {
  if (!on_) return;
  state.counter("nondeterministic_ops", lacking_.size() + opted_out_.size(), "",
                harness::Better::lower);
  const auto list = [&](const char* words, const std::set<std::string>& ops) {
    if (!ops.empty())
      state.finding(harness::Severity::warning, words + c10::Join(", ", ops), "determinism");
  };
  list("these ops have no deterministic form, so runs can still differ: ", lacking_);
  list(
      "these have a deterministic form, which wasn't timed, as PyTorch uses it only where it may "
      "fail every op that has none: ",
      opted_out_);
}

void Determinism::process(const c10::Warning& warning) {
  if (!note(warning.msg())) next_->process(warning);
}

bool Determinism::note(const std::string& warning) {
  const auto add_if_it_has = [&](const char* words, std::set<std::string>& ops) {
    const std::size_t end = warning.find(words);
    if (end != std::string::npos) ops.insert(warning.substr(0, end));
    return end != std::string::npos;
  };
  return add_if_it_has(" does not have a deterministic", lacking_) ||
         add_if_it_has(" defaults to a non-deterministic", opted_out_);
}

}  // namespace torch_train
