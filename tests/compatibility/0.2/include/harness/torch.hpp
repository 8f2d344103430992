// Publishes LibTorch's ops and compilations, so that checkers can watch a plugin that uses it:
//
//   static void step(harness::State& state) {
//     const harness::TorchEvents events;  // before the model is made
//     ...
//   }
//
// It sees no op unless a checker listens, so it is never in the timing.
#pragma once

#include <ATen/core/function_schema.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/utils/lambda_post_hook.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "detail/torch_onednn.hpp"
#include "detail/torch_scopes.hpp"
#include "detail/torch_script_compiler.hpp"
#include "detail/torch_tensors.hpp"
#include "plugin.hpp"

namespace harness {

// While it lives, it sees the ops of this thread and of autograd's. There can be one at a time.
//
// An event is an op as the model called it, without the ops that it is made of, or a whole node of
// the backward pass. Their insides often hold NaNs that they mask, and broadcasts that are meant.
// An op's scope is the innermost RECORD_USER_SCOPE or record_function around it, or its
// TorchScript module.
class TorchEvents {
 public:
  TorchEvents() {
    if (!listening(EventKind::op)) return;
    active() = this;
    callback_ = at::addThreadLocalCallback(
        at::RecordFunctionCallback(on_begin, on_end).needsInputs(true).needsOutputs(true));
  }
  TorchEvents(const TorchEvents&) = delete;
  TorchEvents& operator=(const TorchEvents&) = delete;
  ~TorchEvents() {
    if (!is_watched()) return;
    at::removeCallback(callback_);
    active() = nullptr;
  }

  [[nodiscard]] bool is_watched() const { return active() == this; }

  // Names the phase of the ops that follow. It starts as "forward", and "backward" is found out.
  void set_phase(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    phase_ = name;
  }

  // Marks a frozen parameter or a buffer as the model's own, as those that are trained are anyway.
  void add_weight(const at::Tensor& tensor) {
    if (detail::is_ordinary(tensor)) weights_->add(tensor);
  }

 private:
  struct Place {
    std::string op;
    std::string scope;
  };

  // An outermost op, or a backward node, from its start to its end.
  struct Call : at::ObserverContext {
    Event event;
    std::vector<at::Tensor> changed;  // the arguments that it writes to
    std::size_t results = 0;          // how many it returns that are new
    std::size_t weights_made = 0;     // how many it returns that come from weights alone
  };

  struct Thread {
    detail::TorchScopes scopes;
    const Call* outermost = nullptr;
  };

  // LibTorch's callbacks are plain functions.
  static TorchEvents*& active() {
    static TorchEvents* events = nullptr;
    return events;
  }

  static Thread& thread() {
    thread_local Thread own;
    return own;
  }

  static bool starts_with(std::string_view text, std::string_view start) {
    // NOLINTNEXTLINE(modernize-use-starts-ends-with): the SDK is C++17
    return text.substr(0, start.size()) == start;
  }

  static std::unique_ptr<at::ObserverContext> on_begin(const at::RecordFunction& function) {
    // A loader's forked workers inherit the callback, and have no one to tell.
    if (active() == nullptr || ::getpid() != active()->process_) return nullptr;
    return active()->begin(function);
  }

  static void on_end(const at::RecordFunction& function, at::ObserverContext* context) {
    Thread& own = thread();
    own.scopes.end(function);
    if (context == nullptr) return;
    const std::unique_ptr<const Call*, void (*)(const Call**)> leave(
        &own.outermost, [](const Call** outermost) { *outermost = nullptr; });
    active()->end(function, *static_cast<Call*>(context));
  }

  std::unique_ptr<Call> begin(const at::RecordFunction& function) {
    Thread& own = thread();
    const std::string_view name = function.name();
    own.scopes.begin(function);
    if (function.scope() != at::RecordScope::FUNCTION || starts_with(name, "profiler::"))
      return nullptr;

    auto call = std::make_unique<Call>();
    if (starts_with(name, "autograd::engine::evaluate_function")) {
      watch_node();
    } else {
      const std::scoped_lock lock(mutex_);
      call->event = {EventKind::op, std::string(name),
                     own.outermost == nullptr ? own.scopes.path() : "", phase_};
      const Event& origin = own.outermost != nullptr ? own.outermost->event : call->event;
      if (function.seqNr() >= 0) made_by_[function.seqNr()] = {origin.name, origin.scope};
      if (own.outermost == nullptr && !function.operator_name()) return nullptr;
    }
    if (own.outermost != nullptr) return nullptr;
    own.outermost = call.get();
    if (const auto schema = function.operator_schema()) take_arguments(function, *schema, *call);
    return call;
  }

  // The inputs are valid only now, and those that the op changes are copied.
  void take_arguments(const at::RecordFunction& function, const c10::FunctionSchema& schema,
                      Call& call) {
    const c10::AutoGradMode gradients(false);
    const auto values = detail::inputs_of(function);
    for (std::size_t i = 0; i < std::min(values.size(), schema.arguments().size()); ++i) {
      const c10::Argument& argument = schema.arguments()[i];
      const bool is_changed = argument.alias_info() != nullptr && argument.alias_info()->isWrite();
      std::vector<at::Tensor> tensors;
      detail::collect_tensors(values[i], tensors);
      for (const at::Tensor& tensor : tensors) {
        if (is_changed) call.changed.push_back(tensor);
        if (argument.is_out()) continue;
        call.event.inputs.push_back(
            detail::event_tensor(is_changed ? tensor.clone() : tensor, *weights_));
        call.event.inputs.back().is_parameter = weights_->has(tensor);
      }
    }
    // `to`, `contiguous` and `reshape` may copy, yet like views they make no new numbers.
    const auto& returns = schema.returns();
    if (!returns.empty() && returns[0].alias_info() == nullptr) call.results = returns.size();
    if (is_of_weights(call.event)) call.weights_made = returns.size();
  }

  // Such as a weight's cast, or 1 + weight. Not a new tensor that only takes its shape or type.
  static bool is_of_weights(const Event& op) {
    bool has_weight = false;
    for (const Tensor& input : op.inputs) {
      if (!input.is_parameter && !input.shape.empty()) return false;
      has_weight = has_weight || input.is_parameter;
    }
    return has_weight && !starts_with(op.name, "aten::new_") &&
           op.name.find("_like") == std::string::npos;
  }

  // A boxed call gives the whole stack, which ends with its results.
  static void collect_results(const at::RecordFunction& function, std::size_t count,
                              std::vector<at::Tensor>& tensors) {
    const auto& stack = function.outputs();
    for (std::size_t i = stack.size() - std::min(stack.size(), count); i < stack.size(); ++i)
      detail::collect_tensors(stack[i], tensors);
  }

  void end(const at::RecordFunction& function, Call& call) {
    if (call.event.name.empty()) return;  // a backward node, which its hook has published
    std::vector<at::Tensor> outputs = call.changed;
    collect_results(function, call.results, outputs);
    std::vector<at::Tensor> derived;
    collect_results(function, call.weights_made, derived);
    for (const at::Tensor& tensor : derived) weights_->add(tensor);
    clear_garbage(call.event.name, outputs);
    call.event.outputs = detail::event_tensors(outputs, *weights_);
    publish(call.event);
  }

  // Memory that an op leaves unset may hold NaNs, and in deterministic mode it does. No right
  // program depends on them, so they are cleared and never reach a checker.
  static void clear_garbage(std::string_view op, const std::vector<at::Tensor>& outputs) {
    if (!starts_with(op, "aten::empty") && !starts_with(op, "aten::new_empty") &&
        !starts_with(op, "aten::resize_")) {
      return;
    }
    const c10::AutoGradMode gradients(false);
    for (const at::Tensor& output : outputs) {
      if (output.is_floating_point() || output.is_complex())
        output.masked_fill_(output.isfinite().logical_not(), 0);
    }
  }

  void watch_node() {
    const auto node = torch::autograd::get_current_node();
    if (!node || node->num_outputs() == 0) return;
    Place origin;
    {
      const std::scoped_lock lock(mutex_);
      const auto found = made_by_.extract(static_cast<std::int64_t>(node->sequence_nr()));
      if (found) origin = found.mapped();
    }
    using Gradients = torch::autograd::variable_list;
    node->add_post_hook(std::make_unique<torch::autograd::utils::LambdaPostHook>(
        [name = node->name(), origin, weights = weights_](const Gradients& outputs,
                                                          const Gradients& inputs) {
          publish({EventKind::op, name, origin.scope, "backward", origin.op, Seconds(0),
                   detail::event_tensors(inputs, *weights),
                   detail::event_tensors(outputs, *weights)});
          return outputs;
        }));
  }

  detail::ScriptCompilerEvents script_compiler_;
  detail::OneDnnEvents onednn_;
  std::shared_ptr<detail::TorchWeights> weights_ = std::make_shared<detail::TorchWeights>();
  at::CallbackHandle callback_ = 0;
  pid_t process_ = ::getpid();
  std::mutex mutex_;
  std::string phase_ = "forward";
  std::map<std::int64_t, Place> made_by_;  // by autograd node
};

}  // namespace harness
