#include "trainer.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/autocast_mode.h>
#include <c10/core/GradMode.h>
#include <harness/torch.hpp>

#include "device.hpp"
#include "kineto.hpp"
#include "op_profiler.hpp"
#include "overlapped_loop.hpp"
#include "tensor_memory.hpp"

namespace torch_train {
namespace {

class Autocast {
 public:
  Autocast(c10::Device device, std::optional<at::ScalarType> dtype)
      : device_(device.type()), is_on_(dtype) {
    if (!dtype) return;
    at::autocast::set_autocast_dtype(device_, *dtype);
    at::autocast::set_autocast_enabled(device_, true);
    at::autocast::increment_nesting();
  }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() {
    if (!is_on_) return;
    at::autocast::set_autocast_enabled(device_, false);
    // Or the next step would use this one's casts of the weights.
    if (at::autocast::decrement_nesting() == 0) at::autocast::clear_cache();
  }

 private:
  c10::DeviceType device_;
  bool is_on_;
};

std::optional<at::ScalarType> low_precision_of(const std::string& amp, c10::Device device) {
  if (amp == "false") return std::nullopt;
  return amp == "bf16" || (amp == "true" && device.is_cpu()) ? at::kBFloat16 : at::kHalf;
}

// Those that can be trained, frozen or not.
Tensors weights_of(Model& model) {
  Tensors weights;
  for (const auto& [name, parameter] : model.parameters()) {
    if (parameter.is_floating_point() || parameter.is_complex()) weights.push_back(parameter);
  }
  return weights;
}

// The sum of each differentiable output's mean square, which reaches every parameter that matters.
at::Tensor surrogate_loss(const Tensors& outputs) {
  at::Tensor loss;
  for (const at::Tensor& output : outputs) {
    if (!output.defined() || !output.requires_grad() || output.numel() == 0) continue;
    const at::Tensor term =
        (output.is_complex() ? output.abs() : output).to(at::kFloat).square().mean();
    loss = loss.defined() ? loss.add(term) : term;
  }
  if (!loss.defined()) {
    throw harness::Error(
        "the model has no differentiable output; have it return logits, not decoded or detached "
        "results");
  }
  return loss;
}

}  // namespace

Trainer::Trainer(harness::State& state, const Front& front, bool deterministic)
    : state_(state),
      events_(std::make_unique<harness::TorchEvents>()),
      determinism_(deterministic),
      device_(use_device(state)),
      low_precision_(low_precision_of(state.param<std::string>("amp"), device_)) {
  const int threads = state.has("threads") ? state.param<int>("threads") : state.threads();
  if (threads > 0) at::set_num_threads(threads);
  at::manual_seed(state.param<std::uint64_t>("seed"));
  phase("loading", [&] { model_ = std::make_unique<Model>(state, front, device_); });
  const Annotation annotation = read_annotation(state.param("annotate"));
  model_->annotate(annotation);
  annotates_modules_ = annotation.modules > 0;
  if (events_->is_watched()) {
    for (const at::Tensor& tensor : model_->kept()) events_->add_weight(tensor);
  }
  facts_["device"] = device_.str();
  settings_.add("device", device_.str()).add("threads", at::get_num_threads());
  if (device_.is_cuda()) set_up_cuda(state, settings_);
  if (low_precision_) settings_.add("mixed precision", std::string(c10::toString(*low_precision_)));
}

Trainer::~Trainer() = default;

// Checkpoints often load with every parameter frozen, and would then time no backward pass.
Tensors Trainer::make_trainable(const Tensors& weights) {
  const bool unfreezes = state_.param<bool>("unfreeze");
  Tensors trainable;
  int unfrozen = 0;
  for (const at::Tensor& parameter : weights) {
    if (!parameter.requires_grad() && !unfreezes) continue;
    if (!parameter.requires_grad()) ++unfrozen;
    trainable.push_back(parameter.set_requires_grad(true));
  }
  if (trainable.empty()) {
    throw harness::Error(
        "the model has no parameters to train; don't save it with torch.jit.freeze, or leave "
        "'unfreeze' on");
  }
  if (unfrozen > 0) {
    state_.finding(harness::Severity::info,
                   c10::str(unfrozen, " frozen parameter tensors were unfrozen"),
                   "frozen-parameters");
  }
  model_->set_training(true);
  return trainable;
}

void Trainer::get_ready_to_train() {
  const Tensors weights = weights_of(*model_);
  model_->make_optimizer(make_trainable(weights));
  settings_.add("optimizer", "AdamW (the harness's default)");
  std::int64_t count = 0;
  for (const at::Tensor& parameter : weights) count += parameter.numel();
  state_.counter("params", count);
}

at::Tensor Trainer::surrogate_forward(const Batch& batch, Tensors& output) {
  at::Tensor loss;
  phase("forward", [&] {
    const Autocast autocast(device_, low_precision_);
    output = model_->forward(batch);
    loss = surrogate_loss(output);
  });
  return loss;
}

void Trainer::backpropagate_surrogate(const Batch& batch) {
  Tensors output;
  const at::Tensor loss = surrogate_forward(batch, output);
  backward(output, loss);
}

void Trainer::get_ready_to_find_gradients() { make_trainable(weights_of(*model_)); }

void Trainer::find_gradients(const Batch& batch) {
  Tensors output;
  model_->backward(surrogate_forward(batch, output));
}

void Trainer::backpropagate(const Batch& batch) {
  Tensors output;
  at::Tensor loss;
  {
    const Autocast autocast(device_, low_precision_);
    phase("forward", [&] { output = model_->forward(batch); });
    phase("loss", [&] {
      loss = model_->has_data() ? model_->criterion(output, batch) : surrogate_loss(output);
    });
  }
  if (!loss.requires_grad())
    throw harness::Error("the loss isn't differentiable; don't detach it or the model's output");
  backward(output, loss);
}

void Trainer::backward(Tensors& output, const at::Tensor& loss) {
  phase("backward", [&] {
    model_->backward(loss);
    output.clear();
  });
  last_loss_ = loss.detach();
  if (!first_loss_.defined()) first_loss_ = last_loss_;
}

void Trainer::optimize() {
  phase("optimizer", [&] { model_->optimize(); });
  determinism_.after_step();
}

void Trainer::get_ready_to_infer() {
  model_->set_training(false);
  iterations_a_step_ = model_->batch_size();
  state_.iterations_per_call(iterations_a_step_);
}

void Trainer::infer(const Batch& batch) {
  const c10::AutoGradMode gradients(false);
  const Autocast autocast(device_, low_precision_);
  phase("forward", [&] { model_->forward(batch); });
}

void Trainer::measure(const std::function<void()>& body, std::int64_t size, OverlappedLoop* loop) {
  state_.counter("batch", size);
  state_.section(settings_);
  if (loop == nullptr) {
    state_.measure(body);
  } else {
    state_.measure_calls([&](std::uint64_t count) { loop->run(body, count); });
    facts_["waits"] = loop->waits();
  }
  stop_annotating_modules();
  if (first_loss_.defined()) {
    state_.counter("first_loss", first_loss_.item<double>());
    state_.counter("last_loss", last_loss_.item<double>());
  }
  determinism_.report(state_);
  if (state_.param<bool>("profile") || state_.purpose() == harness::Purpose::profile) {
    state_.counter("peak_tensor_memory", peak_tensor_memory(device_, model_->kept(), body), "B",
                   harness::Better::lower);
    facts_["ops"] = profile_ops(body);
  } else if (device_.is_cuda() && state_.iterations_before() == 0) {
    profile_ops(body);
  }
}

std::vector<harness::Fields> Trainer::profile_ops(const std::function<void()>& body) {
  using Clock = std::chrono::steady_clock;
  constexpr int most_steps = 20;
  constexpr std::chrono::milliseconds enough(300);

  OpProfiler profiler([device = device_] {
    if (!device.is_cuda()) drain(device);
  });
  int steps = 0;
  const auto take_steps = [&] {
    profiler_ = &profiler;
    for (const auto end = Clock::now() + enough; steps < most_steps && Clock::now() < end; ++steps)
      body();
    profiler_ = nullptr;
    drain(device_);
  };
  drain(device_);
  if (device_.is_cuda()) {
    const GpuTrace trace = read_trace(record_trace(take_steps));
    facts_["gpu_use"] = harness::Fields{
        {"seconds", trace.busy_seconds / steps / static_cast<double>(iterations_a_step_)},
        {"share_in_trace", trace.busy_share},
        {"kernels", static_cast<double>(trace.kernels) / steps},
        {"syncs", profiler.use_trace(trace, steps)}};
  } else {
    take_steps();
  }
  return profiler.costs(steps);
}

void Trainer::watch_modules() {
  const bool is_wanted = harness::listening(harness::EventKind::range_begin);
  if (is_wanted != std::exchange(watches_modules_, is_wanted)) model_->watch_modules(is_wanted);
}

void Trainer::stop_annotating_modules() {
  if (std::exchange(watches_modules_, false)) model_->watch_modules(false);
  annotates_modules_ = false;
}

void Trainer::phase(const char* name, const std::function<void()>& work) {
  const harness::Range range(name);
  if (annotates_modules_) watch_modules();
  if (events_->is_watched()) events_->set_phase(name);
  if (profiler_ != nullptr) profiler_->begin_phase(name);
  try {
    work();
  } catch (const c10::Error& error) {
    throw harness::Error(c10::str("in ", name, ": ", error.what_without_backtrace()));
  }
  if (profiler_ != nullptr) profiler_->end_phase();
}

}  // namespace torch_train
