// A model on its device, under the settings that all the stages share, and the phases of its step.
#pragma once

#include <harness/plugin.hpp>

#include <functional>
#include <memory>
#include <optional>

#include "determinism.hpp"
#include "model.hpp"

namespace harness {
class TorchEvents;
}

namespace torch_train {

class OpProfiler;

class Trainer {
 public:
  Trainer(harness::State& state, bool deterministic);
  ~Trainer();

  [[nodiscard]] Model& model() { return *model_; }

  // Each is the set-up for the steps below it.
  void get_ready_to_train();
  void surrogate_step(const Batch& batch);
  void real_step(const Batch& batch);

  // Without an optimizer.
  void get_ready_to_find_gradients();
  void find_gradients(const Batch& batch);

  void get_ready_to_infer();
  void infer(const Batch& batch);

  // Times `body`, which takes steps on batches of `size`, profiles it if asked, and reports.
  void measure(const std::function<void()>& body, std::int64_t size);

  // Runs `work` as a range, and keeps LibTorch's C++ backtrace out of its errors.
  void phase(const char* name, const std::function<void()>& work);

  // Before anything else watches the ops. measure() does it once it has the ranges.
  void stop_annotating_modules();

 private:
  // Returns those that will have gradients.
  Tensors make_trainable(const Tensors& weights);
  at::Tensor surrogate_forward(const Batch& batch, Output& output);
  void watch_modules();
  void finish_step(Output& output, const at::Tensor& loss);
  void profile(const std::function<void()>& body);

  harness::State& state_;
  std::unique_ptr<harness::TorchEvents> events_;
  Determinism determinism_;
  c10::Device device_;
  std::optional<at::ScalarType> low_precision_;
  std::unique_ptr<Model> model_;
  harness::KeyValues settings_{"LibTorch"};
  OpProfiler* profiler_ = nullptr;
  bool annotates_modules_ = false;
  bool watches_modules_ = false;
  at::Tensor first_loss_, last_loss_;  // after the model, which may own a Python interpreter
};

}  // namespace torch_train
