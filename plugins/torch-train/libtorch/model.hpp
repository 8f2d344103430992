// A built-in network or a TorchScript file, with its loss, optimizer and data.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "adamw.hpp"
#include "annotation.hpp"
#include "loading.hpp"
#include "module_ranges.hpp"
#include "network.hpp"

namespace torch_train {

// Ready on the device.
struct Batch {
  Input arguments;
  at::Tensor masks;
};

// Gives batches on the host, without end. Each is valid until the next.
using Loader = std::function<ImageBatchView()>;

class Model {
 public:
  Model(harness::State& state, const Front& front, c10::Device device);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  // Synthetic. `size` replaces its own.
  Batch example(std::optional<std::int64_t> size);
  // Of the last example made at its own size, or of the loader once that has started.
  [[nodiscard]] std::int64_t batch_size() const { return batch_size_; }

  // With data it has a criterion too. A TorchScript file is taken for a segmenter only then.
  [[nodiscard]] bool has_data() const { return is_built_in_ || has_own_data_; }
  [[nodiscard]] bool has_own_data() const { return has_own_data_; }
  [[nodiscard]] bool can_load() const { return images().can_load; }
  Loader start_loader(const Loading& loading);
  [[nodiscard]] Batch transfer(const ImageBatchView& loaded) const;

  void set_training(bool on) { network_->set_training(on); }
  Tensors forward(const Batch& batch);
  [[nodiscard]] at::Tensor criterion(const Tensors& logits, const Batch& batch) const;
  void backward(const at::Tensor& loss);

  // Tied ones are listed once.
  [[nodiscard]] NamedTensors parameters() const;
  void make_optimizer(const Tensors& trainable);
  // Steps, and clears the gradients.
  void optimize();
  // What stays between steps: parameters, buffers and the optimizer's state.
  [[nodiscard]] Tensors kept() const;

  // Its modules have ranges only while they are watched.
  void annotate(const Annotation& annotation);
  void watch_modules(bool on);

  // Runs `work` with the model as written, not as optimized. If it `is_weightless`, its examples
  // and all that it computes are on the meta device, which not every model can bear.
  void for_counting(bool is_weightless, const std::function<void()>& work);

 private:
  [[nodiscard]] const ImagesModule& images() const;

  harness::State& state_;
  const Front& front_;
  c10::Device device_;
  bool has_own_data_;
  int classes_ = sample_classes;
  std::unique_ptr<Network> network_;
  bool is_built_in_ = false;
  at::ScalarType dtype_ = at::kFloat;
  std::int64_t batch_size_ = 1;
  std::unique_ptr<AdamW> optimizer_;
  int annotated_depth_ = 0;
  std::string step_range_, zero_grad_range_;  // empty for none
  std::optional<ModuleRanges> module_ranges_;
};

}  // namespace torch_train
