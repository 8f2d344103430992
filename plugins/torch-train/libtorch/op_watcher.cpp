#include "op_watcher.hpp"

#include <harness/detail/torch_scopes.hpp>
#include <torch/csrc/autograd/function.h>

#include <limits>
#include <string_view>

namespace torch_train {
namespace {

// LibTorch's callbacks are plain functions.
OpWatcher*& active() {
  static OpWatcher* watcher = nullptr;
  return watcher;
}

harness::detail::TorchScopes& scopes() {
  thread_local harness::detail::TorchScopes own;
  return own;
}

}  // namespace

OpWatcher::OpWatcher(Begin on_begin, End on_end, Watching watching)
    : on_begin_(std::move(on_begin)), on_end_(std::move(on_end)), watching_(std::move(watching)) {
  active() = this;
  const auto begin =
      [](const at::RecordFunction& function) -> std::unique_ptr<at::ObserverContext> {
    scopes().begin(function);
    OpWatcher& self = *active();
    if (!self.is_op(function)) return nullptr;
    if (self.watching_.before) self.watching_.before();
    self.on_begin_(function, self.place_of(function));
    return nullptr;
  };
  const auto end = [](const at::RecordFunction& function, at::ObserverContext* /*context*/) {
    if (active()->is_op(function)) active()->on_end_(function);
    scopes().end(function);
  };
  callback_ = at::addThreadLocalCallback(at::RecordFunctionCallback(begin, end).needsInputs(true));
}

OpWatcher::~OpWatcher() {
  at::removeCallback(callback_);
  active() = nullptr;
}

void OpWatcher::set_phase(std::string name) {
  const std::scoped_lock lock(mutex_);
  phase_ = std::move(name);
}

void OpWatcher::forget_graph() {
  const std::scoped_lock lock(mutex_);
  made_in_.clear();
}

bool OpWatcher::is_op(const at::RecordFunction& function) const {
  if (function.scope() == at::RecordScope::BACKWARD_FUNCTION) return watching_.has_nodes;
  const std::string_view name = function.name();
  if (function.scope() != at::RecordScope::FUNCTION || name.starts_with("profiler::")) return false;
  return watching_.has_nodes ? !name.starts_with("autograd::engine::")
                             : function.operator_name().has_value();
}

OpPlace OpWatcher::place_of(const at::RecordFunction& op) {
  const auto node = torch::autograd::get_current_node();
  const std::scoped_lock lock(mutex_);
  // In the backward pass, such an op is a checkpoint's, whose forward pass is being run again.
  const bool may_make_node = op.scope() == at::RecordScope::FUNCTION && op.seqNr() >= 0;
  OpPlace place = node ? origin_of(node->sequence_nr()) : OpPlace{"", phase_};
  if (!node || may_make_node) {
    if (std::string path = scopes().path(); !path.empty()) place.module = std::move(path);
  }
  if (may_make_node) made_in_[op.seqNr()] = place;
  return place;
}

OpPlace OpWatcher::origin_of(std::uint64_t node) {
  // A parameter's gradient is added up by a node with the highest number, just after it is made.
  if (node != std::numeric_limits<std::uint64_t>::max()) {
    const auto after = made_in_.upper_bound(node);
    last_backward_ = after == made_in_.begin() ? OpPlace{} : std::prev(after)->second;
  }
  return {last_backward_.module, last_backward_.phase, true};
}

}  // namespace torch_train
