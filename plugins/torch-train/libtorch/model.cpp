#include "model.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/randint.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>

#include <set>

#include "meta_kernels.hpp"
#include "segmentation_loss.hpp"

namespace torch_train {
namespace {

using harness::detail::require;

void in_range_if_named(const std::string& name, const std::function<void()>& work) {
  std::optional<harness::Range> range;
  if (!name.empty()) range.emplace(name.c_str());
  work();
}

}  // namespace

Model::Model(harness::State& state, const Front& front, c10::Device device)
    : state_(state), front_(front), device_(device), has_own_data_(!state.path("data").empty()) {
  if (has_own_data_) require(images().classes(state.handle(), &classes_));
  const std::string name =
      state.path("model").empty() ? "seg-n" : state.param<std::string>("model");
  network_ = make_segmenter(name, classes_, device);
  is_built_in_ = network_ != nullptr;
  if (is_built_in_) {
    state.mark_sample("the built-in " + name +
                      " with seeded weights; set 'model' to time your own");
  } else {
    network_ = load_script(state.path("model"), device);
  }
  const NamedTensors all = network_->parameters();
  if (!all.empty() && all[0].second.is_floating_point()) dtype_ = all[0].second.scalar_type();
}

Model::~Model() = default;

const ImagesModule& Model::images() const { return *require(front_.images(state_.handle())); }

Batch Model::example(std::optional<std::int64_t> size) {
  Batch batch{make_input(state_, front_, at::TensorOptions(device_).dtype(dtype_), size)};
  const at::Tensor first = batch.arguments.first_tensor();
  if (!size && first.defined() && first.dim() > 0) batch_size_ = first.size(0);
  if (first.defined() && first.dim() == 4) {
    batch.masks = at::randint(classes_, {first.size(0), first.size(2), first.size(3)},
                              at::TensorOptions(device_).dtype(at::kLong));
  }
  return batch;
}

Loader Model::start_loader(const Loading& loading) {
  batch_size_ = number_or(state_, "batch", default_batch);
  harness_context* const context = state_.handle();
  const std::shared_ptr<void> loader(
      require(images().start(context, loading.workers, loading.prefetch)), images().stop);
  return [context, loader, next = images().next] {
    ImageBatchView batch{};
    require(next(context, loader.get(), &batch));
    return batch;
  };
}

// Bytes cross to the device, and become floats there.
Batch Model::transfer(const ImageBatchView& loaded) const {
  const std::int64_t count = loaded.count, side = loaded.side;
  const at::Tensor pixels = at::from_blob(loaded.images, {count, 3, side, side}, at::kByte);
  const at::Tensor masks = at::from_blob(loaded.masks, {count, side, side}, at::kByte);
  const Input argument{Input::Kind::tensor, pixels.to(device_).to(dtype_).div_(255)};
  return {{Input::Kind::list, {}, {argument}}, masks.to(device_).to(at::kLong)};
}

Tensors Model::forward(const Batch& batch) {
  if (!module_ranges_) return network_->forward(batch.arguments);
  Tensors output;
  module_ranges_->forward([&] { output = network_->forward(batch.arguments); });
  return output;
}

at::Tensor Model::criterion(const Tensors& logits, const Batch& batch) const {
  if (!batch.masks.defined())
    throw harness::Error("the segmentation loss needs images as the input");
  if (!logits.empty() && logits[0].dim() == 4 && logits[0].size(1) < classes_) {
    throw harness::Error(
        c10::str("the model scores ", logits[0].size(1), " classes, and 'data' has ", classes_));
  }
  return segmentation_loss(logits, batch.masks);
}

void Model::backward(const at::Tensor& loss) {
  if (!module_ranges_) return loss.backward();
  module_ranges_->backward([&] { loss.backward(); });
}

NamedTensors Model::parameters() const {
  NamedTensors all = network_->parameters();
  std::set<const c10::TensorImpl*> seen;
  std::erase_if(all,
                [&](auto& one) { return !seen.insert(one.second.unsafeGetTensorImpl()).second; });
  return all;
}

void Model::make_optimizer(const Tensors& trainable) {
  optimizer_ = std::make_unique<AdamW>(trainable, 1e-4, device_.is_cuda() || device_.is_xpu());
}

void Model::optimize() {
  in_range_if_named(step_range_, [&] { optimizer_->step(); });
  in_range_if_named(zero_grad_range_, [&] { optimizer_->zero_grad(); });
}

Tensors Model::kept() const {
  Tensors all = network_->buffers();
  for (const auto& [name, parameter] : network_->parameters()) all.push_back(parameter);
  if (!optimizer_) return all;
  for (const at::Tensor& moment : optimizer_->state()) all.push_back(moment);
  return all;
}

void Model::annotate(const Annotation& annotation) {
  annotated_depth_ = annotation.modules;
  if (!annotation.model.empty() || (annotation.dataset && !annotation.dataset->empty()))
    throw harness::Error("'annotate' can name the methods only of a Python model or dataset");
  if (!annotation.optimizer) return;
  const auto methods =
      annotation.optimizer->empty() ? Annotation::Methods{"step"} : *annotation.optimizer;
  for (const std::string& method : methods) {
    if (method != "step" && method != "zero_grad")
      throw harness::Error("AdamW has no method '" + method + "'; there are step, zero_grad");
    (method == "step" ? step_range_ : zero_grad_range_) =
        annotation.method_names || methods.size() > 1 ? "AdamW." + method : "AdamW";
  }
}

void Model::watch_modules(bool on) {
  module_ranges_.reset();
  if (on) module_ranges_.emplace(annotated_depth_);
}

void Model::for_counting(bool is_weightless, const std::function<void()>& work) {
  const bool optimizes = torch::jit::getGraphExecutorOptimize();
  std::unique_ptr<Network> other = is_weightless ? network_->weightless() : nullptr;
  const auto restore = c10::make_scope_exit([&, device = device_] {
    torch::jit::setGraphExecutorOptimize(optimizes);
    device_ = device;
    if (other) std::swap(network_, other);
  });
  if (other) std::swap(network_, other);
  torch::jit::setGraphExecutorOptimize(false);
  if (is_weightless) {
    add_meta_kernels();
    device_ = at::kMeta;
  }
  work();
}

}  // namespace torch_train
