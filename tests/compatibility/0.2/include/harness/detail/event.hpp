// The event bus: runtimes publish what they do, and checkers and tracers subscribe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host.hpp"

namespace harness {

enum class EventKind : std::uint16_t {
  range_begin = HARNESS_EVENT_RANGE_BEGIN,
  range_end = HARNESS_EVENT_RANGE_END,
  op = HARNESS_EVENT_OP,
  compile = HARNESS_EVENT_COMPILE,
  compiler = HARNESS_EVENT_COMPILER,  // abi.h describes these
  stage_begin = HARNESS_EVENT_STAGE_BEGIN,
  stage_end = HARNESS_EVENT_STAGE_END,
  span = HARNESS_EVENT_SPAN,
  numbers = HARNESS_EVENT_NUMBERS,
};

struct Tensor {
  std::string dtype;  // NumPy's name for it, or "bfloat16"
  std::vector<std::int64_t> shape;
  // Returns the elements, dense and row-major in host memory, or null if they can't be read. It
  // may wait for the device. A subscriber may call it only while it handles the event.
  std::function<const void*()> read;
  bool is_parameter = false;  // one of the model's own weights or constants, and not data

  [[nodiscard]] std::int64_t elements() const {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape) count *= extent;
    return count;
  }
};

struct Event {
  EventKind kind = EventKind::op;
  std::string name;   // the op, the range, or what was compiled
  std::string scope;  // where in the model: a module path or a graph node
  std::string phase;  // "forward", "backward", "optimizer"...
  std::string cause;  // why it was compiled, or the forward op that a backward one belongs to
  Seconds duration{0};
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::optional<std::int64_t> number = std::nullopt;  // of a sample, a step or a numbered range
  Seconds ended{0};                                   // a span's, since steady_clock's epoch
};

namespace detail {

// Tensors as the ABI takes them.
class TensorViews {
 public:
  explicit TensorViews(const std::vector<Tensor>& tensors) {
    views_.reserve(tensors.size());
    for (const Tensor& tensor : tensors) {
      views_.push_back({sizeof(harness_tensor), tensor.dtype.c_str(), tensor.shape.data(),
                        tensor.shape.size(), read, const_cast<Tensor*>(&tensor),
                        tensor.is_parameter ? std::uint64_t{HARNESS_TENSOR_PARAMETER} : 0});
      pointers_.push_back(&views_.back());
    }
  }

  [[nodiscard]] const harness_tensor* const* data() const { return pointers_.data(); }

 private:
  static const void* read(void* tensor) noexcept {
    try {
      return static_cast<const Tensor*>(tensor)->read();
    } catch (...) {
      return nullptr;
    }
  }

  std::vector<harness_tensor> views_;
  std::vector<const harness_tensor*> pointers_;
};

inline std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

inline std::vector<Tensor> from_abi(const harness_tensor* const* views, std::size_t count) {
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < count; ++i) {
    const harness_tensor* view = views[i];
    const bool has_flags = view->size > offsetof(harness_tensor, flags);
    tensors.push_back({text_or_empty(view->dtype),
                       {view->shape, view->shape + view->rank},
                       [view] { return view->read == nullptr ? nullptr : view->read(view->user); },
                       has_flags && (view->flags & HARNESS_TENSOR_PARAMETER) != 0});
  }
  return tensors;
}

inline Event from_abi(const harness_event& event) {
  return {static_cast<EventKind>(event.kind),
          text_or_empty(event.name),
          text_or_empty(event.scope),
          text_or_empty(event.phase),
          text_or_empty(event.cause),
          Seconds(event.seconds),
          from_abi(event.inputs, event.input_count),
          from_abi(event.outputs, event.output_count),
          event.number == nullptr ? std::nullopt : std::optional(*event.number),
          Seconds(event.ended)};
}

}  // namespace detail

// Whether anyone wants such events now. Ask before going to the trouble of making one.
inline bool listening(EventKind kind) noexcept {
  return detail::wanted(static_cast<std::uint64_t>(kind));
}

// Delivers an op, numbers, compile or compiler event to its subscribers before returning.
inline void publish(const Event& event) {
  if (!listening(event.kind)) return;
  const detail::TensorViews inputs(event.inputs);
  const detail::TensorViews outputs(event.outputs);
  const harness_event view{sizeof(harness_event),  static_cast<std::uint64_t>(event.kind),
                           event.name.c_str(),     event.scope.c_str(),
                           event.phase.c_str(),    event.cause.c_str(),
                           event.duration.count(), inputs.data(),
                           event.inputs.size(),    outputs.data(),
                           event.outputs.size(),   event.number ? &*event.number : nullptr,
                           event.ended.count()};
  detail::host->publish(&view);
}

}  // namespace harness
