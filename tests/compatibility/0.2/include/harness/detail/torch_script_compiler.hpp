// Publishes each graph that TorchScript specializes for the shapes that it has seen.
#pragma once

#include <torch/csrc/jit/ir/ir.h>
#include <torch/csrc/jit/passes/pass_manager.h>

#include <chrono>
#include <memory>
#include <string>

#include "torch_tensors.hpp"

namespace harness::detail {

// It runs as two custom passes, on either side of the executor's fusion, which is what it times.
class ScriptCompilerEvents {
 public:
  ScriptCompilerEvents() { publish({EventKind::compiler, "TorchScript"}); }
  ScriptCompilerEvents(const ScriptCompilerEvents&) = delete;
  ScriptCompilerEvents& operator=(const ScriptCompilerEvents&) = delete;
  ~ScriptCompilerEvents() {
    torch::jit::clearPrePass(before_);
    torch::jit::clearPostPass(after_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Graph = std::shared_ptr<torch::jit::Graph>;

  struct Begun {
    Event event;
    Clock::time_point at;
  };

  static Begun& begun() {
    thread_local Begun own;
    return own;
  }

  static void add_profiled(const torch::jit::Value& input, std::vector<Tensor>& tensors) {
    auto type = input.type()->cast<c10::TensorType>();
    for (const torch::jit::Use& use : input.uses()) {
      if (use.user->kind() == c10::prim::profile &&
          use.user->hasAttribute(c10::attr::profiled_type)) {
        type = use.user->ty(c10::attr::profiled_type)->cast<c10::TensorType>();
      }
    }
    if (!type) return;
    const auto shape = type->sizes().concrete_sizes();
    const auto dtype = type->scalarType();
    if (shape && dtype) tensors.push_back({dtype_name(*dtype), *shape});
  }

  static std::string source_of(const Graph& graph) {
    for (const torch::jit::Node* node : graph->nodes()) {
      const auto place = node->sourceRange().file_line_col();
      if (!place || !node->kind().is_aten()) continue;
      const std::string& file = std::get<0>(*place);
      return file.substr(file.rfind('/') + 1) + ':' + std::to_string(std::get<1>(*place));
    }
    return {};
  }

  static void begin(const Graph& graph) {
    Event event{EventKind::compile, "TorchScript graph", source_of(graph), "",
                "specialized for the shapes that it had profiled"};
    for (const torch::jit::Value* input : graph->inputs()) add_profiled(*input, event.inputs);
    begun() = {event, Clock::now()};
  }

  static void end(const Graph& /*graph*/) {
    begun().event.duration = Clock::now() - begun().at;
    publish(begun().event);
  }

  torch::jit::GraphPassNameType before_ = torch::jit::registerPrePass(begin);
  torch::jit::GraphPassNameType after_ = torch::jit::registerPostPass(end);
};

}  // namespace harness::detail
