#include "native_model.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/randint.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/optim/adamw.h>

#include "images/module.hpp"
#include "input.hpp"
#include "memory/memory.hpp"
#include "module_ranges.hpp"
#include "modules.hpp"
#include "network.hpp"
#include "overview/meta_kernels.hpp"
#include "ranges/range_if.hpp"
#include "sample_cache/sample_cache.hpp"
#include "segmentation_loss.hpp"

namespace torch_train {
namespace {

struct OnDevice {
  Input arguments;
  at::Tensor masks;
};

using Loaded = std::shared_ptr<ImageBatch>;

void require_room(const ImageRequest& request, int batches) {
  constexpr double bytes_a_pixel = 4;  // RGB and a label
  harness::memory::require(bytes_a_pixel * request.side * request.side * request.batch * batches,
                           "the loader's batches",
                           "lower 'batch', 'imgsz', 'workers' or 'prefetch'");
}

class NativeModel final : public Model {
 public:
  NativeModel(harness::State& state, c10::Device device) : state_(state), device_(device) {
    if (!state.path("data").empty()) data_ = read_image_set(state.path("data"));
    const std::string name =
        state.path("model").empty() ? "seg-n" : state.param<std::string>("model");
    network_ = make_segmenter(name, classes(), device);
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

  Batch example(std::optional<std::int64_t> size) override {
    OnDevice batch{make_input(state_, at::TensorOptions(device_).dtype(dtype_), size)};
    const at::Tensor first = batch.arguments.first_tensor();
    if (!size && first.defined() && first.dim() > 0) example_size_ = first.size(0);
    if (first.defined() && first.dim() == 4) {
      batch.masks = at::randint(classes(), {first.size(0), first.size(2), first.size(3)},
                                at::TensorOptions(device_).dtype(at::kLong));
    }
    return batch;
  }
  std::int64_t example_size() override { return example_size_; }

  bool has_data() override { return is_built_in_ || data_; }
  std::int64_t loaded_size() override { return number_or(state_, "batch", default_batch); }

  Loader start_loader(const Loading& loading) override {
    const ImageRequest images = request();
    require_room(images, (loading.workers * loading.prefetch) + 1);
    return [next = module<ImagesModule>(state_).start(images, loading)]() -> Batch {
      return std::make_shared<ImageBatch>(next());
    };
  }

  std::vector<LoadingCost> profile_loading() override {
    return module<ImagesModule>(state_).profile(request());
  }

  // Bytes cross to the device, and become floats there.
  Batch transfer(const Batch& loaded) override {
    ImageBatch& batch = *std::any_cast<const Loaded&>(loaded);
    const std::int64_t count = batch.count, side = batch.side;
    const at::Tensor images = at::from_blob(batch.images.data(), {count, 3, side, side}, at::kByte);
    const at::Tensor masks = at::from_blob(batch.masks.data(), {count, side, side}, at::kByte);
    const Input argument{Input::Kind::tensor, images.to(device_).to(dtype_).div_(255)};
    return OnDevice{{Input::Kind::list, {}, {argument}}, masks.to(device_).to(at::kLong)};
  }

  void set_training(bool on) override { network_->set_training(on); }
  Output forward(const Batch& batch) override {
    const Input& arguments = std::any_cast<const OnDevice&>(batch).arguments;
    if (!module_ranges_) return network_->forward(arguments);
    Tensors output;
    module_ranges_->forward([&] { output = network_->forward(arguments); });
    return output;
  }
  Tensors tensors_of(const Output& output) override { return std::any_cast<Tensors>(output); }

  // A TorchScript file is taken for a segmenter only if it comes with masks.
  bool has_criterion() override { return has_data(); }
  at::Tensor criterion(const Output& output, const Batch& batch) override {
    const at::Tensor& masks = std::any_cast<const OnDevice&>(batch).masks;
    if (!masks.defined()) throw harness::Error("the segmentation loss needs images as the input");
    const Tensors logits = tensors_of(output);
    if (!logits.empty() && logits[0].dim() == 4 && logits[0].size(1) < classes()) {
      throw harness::Error(
          c10::str("the model scores ", logits[0].size(1), " classes, and 'data' has ", classes()));
    }
    return segmentation_loss(logits, masks);
  }
  void backward(const at::Tensor& loss) override {
    if (!module_ranges_) return loss.backward();
    module_ranges_->backward([&] { loss.backward(); });
  }

  NamedTensors parameters() override { return network_->parameters(); }
  std::string make_optimizer(const Tensors& trainable) override {
    optimizer_ = std::make_unique<torch::optim::AdamW>(trainable, torch::optim::AdamWOptions(1e-4));
    return "AdamW";
  }
  void optimize() override {
    harness::in_range_if(!step_range_.empty(), step_range_.c_str(), [&] { optimizer_->step(); });
    harness::in_range_if(!zero_grad_range_.empty(), zero_grad_range_.c_str(),
                         [&] { optimizer_->zero_grad(); });
  }

  void annotate(const Annotation& annotation) override {
    annotation_ = annotation;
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

  void watch_modules(bool on) override {
    module_ranges_.reset();
    if (on) module_ranges_.emplace(annotation_.modules);
  }

  void for_counting(bool is_weightless, const std::function<void()>& work) override {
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

  Tensors kept() override {
    Tensors all = network_->buffers();
    for (const auto& [name, parameter] : network_->parameters()) all.push_back(parameter);
    if (!optimizer_) return all;
    for (const auto& entry : optimizer_->state()) {
      if (const auto* moments = dynamic_cast<torch::optim::AdamWParamState*>(entry.second.get()))
        all.insert(all.end(), {moments->exp_avg(), moments->exp_avg_sq()});
    }
    return all;
  }

 private:
  [[nodiscard]] int classes() const { return data_ ? data_->classes : sample_classes; }

  ImageRequest request() {
    if (!data_) {
      state_.mark_sample("generated images and masks; set 'data' and 'model' to time your own");
      const auto write = module<ImagesModule>(state_).write_sample;
      data_ = read_image_set(harness::samples::cached("segmentation-1", write) / "data.yaml");
    }
    const char* item_range = annotation_.method_names ? "ImageSet.sample" : "ImageSet";
    return {.set = *data_,
            .batch = number_or(state_, "batch", default_batch),
            .side = number_or(state_, "imgsz", default_imgsz),
            .seed = state_.param<std::uint32_t>("seed"),
            .augmentation = read_augmentation(state_.param("augment")),
            .item_range = annotation_.dataset ? item_range : nullptr,
            .has_transform_ranges = annotation_.transforms};
  }

  harness::State& state_;
  c10::Device device_;
  std::optional<ImageSet> data_;
  std::unique_ptr<Network> network_;
  bool is_built_in_ = false;
  at::ScalarType dtype_ = at::kFloat;
  std::int64_t example_size_ = 1;
  std::unique_ptr<torch::optim::AdamW> optimizer_;
  Annotation annotation_;
  std::string step_range_, zero_grad_range_;  // empty for none
  std::optional<ModuleRanges> module_ranges_;
};

}  // namespace

std::unique_ptr<Model> open_native_model(harness::State& state, c10::Device device) {
  return std::make_unique<NativeModel>(state, device);
}

}  // namespace torch_train
