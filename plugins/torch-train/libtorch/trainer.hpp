// A model on its device, under the settings that all the stages share, and the phases of its step.
#pragma once

#include <harness/plugin.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "determinism.hpp"
#include "model.hpp"

namespace harness {
class TorchEvents;
}

namespace torch_train {

class OpProfiler;
class OverlappedLoop;

class Trainer {
 public:
  Trainer(harness::State& state, const Front& front, bool deterministic);
  ~Trainer();

  [[nodiscard]] Model& model() { return *model_; }
  [[nodiscard]] c10::Device device() const { return device_; }

  // What the plugin is told at the end, as its facts.hpp describes.
  [[nodiscard]] harness::Fields& facts() { return facts_; }

  // Each is the set-up for the steps below it.
  void get_ready_to_train();
  void backpropagate_surrogate(const Batch& batch);
  void backpropagate(const Batch& batch);
  void optimize();

  // Without an optimizer.
  void get_ready_to_find_gradients();
  void find_gradients(const Batch& batch);

  void get_ready_to_infer();
  void infer(const Batch& batch);

  // Times `body`, which takes steps on batches of `size`, profiles it if asked, and reports.
  // With a `loop`, that takes the samples.
  void measure(const std::function<void()>& body, std::int64_t size,
               OverlappedLoop* loop = nullptr);

  // Runs `work` as a range, and keeps LibTorch's C++ backtrace out of its errors.
  void phase(const char* name, const std::function<void()>& work);

  // Before anything else watches the ops. measure() does it once it has the ranges.
  void stop_annotating_modules();

 private:
  // Returns those that will have gradients.
  Tensors make_trainable(const Tensors& weights);
  at::Tensor surrogate_forward(const Batch& batch, Tensors& output);
  void watch_modules();
  void backward(Tensors& output, const at::Tensor& loss);
  // Returns the facts' `ops`. On CUDA it sets their `gpu_use` too.
  std::vector<harness::Fields> profile_ops(const std::function<void()>& body);

  harness::State& state_;
  std::unique_ptr<harness::TorchEvents> events_;
  Determinism determinism_;
  c10::Device device_;
  std::optional<at::ScalarType> low_precision_;
  std::unique_ptr<Model> model_;
  harness::KeyValues settings_{"LibTorch"};
  harness::Fields facts_;
  OpProfiler* profiler_ = nullptr;
  std::int64_t iterations_a_step_ = 1;
  bool annotates_modules_ = false;
  bool watches_modules_ = false;
  at::Tensor first_loss_, last_loss_;
};

}  // namespace torch_train
