// LibTorch's tensors and arguments, as events have them.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>
#include <c10/core/GradMode.h>

#include <string>
#include <vector>

#include "event.hpp"
#include "torch_weights.hpp"

namespace harness::detail {

#ifdef NDEBUG
inline c10::ArrayRef<const c10::IValue> inputs_of(const at::RecordFunction& function) {
  return function.inputs();
}
#else
// Here inputs() would assert on a flag that a release build of LibTorch never sets. An explicit
// instantiation may name the private member behind it.
using InputsMember = c10::ArrayRef<const c10::IValue> at::RecordFunction::*;
inline InputsMember inputs_member();

template <InputsMember Member>
struct InputsOpener {
  friend InputsMember inputs_member() { return Member; }
};
template struct InputsOpener<&at::RecordFunction::inputs_>;

inline c10::ArrayRef<const c10::IValue> inputs_of(const at::RecordFunction& function) {
  return function.*inputs_member();
}
#endif

// Not sparse, nested or quantized, nor one of the stand-ins that tracers and vmap compute with.
inline bool is_ordinary(const at::Tensor& tensor) {
  constexpr c10::DispatchKeySet wrappers({c10::DispatchKey::Python, c10::DispatchKey::Functionalize,
                                          c10::DispatchKey::FuncTorchBatched,
                                          c10::DispatchKey::FuncTorchGradWrapper,
                                          c10::DispatchKey::ZeroTensor});
  return tensor.defined() && tensor.layout() == at::kStrided && tensor.has_storage() &&
         !tensor.is_meta() && !tensor.is_nested() && !tensor.is_quantized() &&
         !tensor.key_set().has_any(wrappers);
}

// Adds the ordinary tensors that an argument or a result holds.
inline void collect_tensors(const c10::IValue& value, std::vector<at::Tensor>& tensors) {
  if (value.isTensor() && is_ordinary(value.toTensor())) tensors.push_back(value.toTensor());
  if (!value.isList()) return;
  for (const c10::IValue& item : value.toListRef()) collect_tensors(item, tensors);
}

inline std::string dtype_name(at::ScalarType type) {
  switch (type) {
    case at::kFloat:
      return "float32";
    case at::kDouble:
      return "float64";
    case at::kHalf:
      return "float16";
    case at::kBFloat16:
      return "bfloat16";
    case at::kComplexFloat:
      return "complex64";
    case at::kComplexDouble:
      return "complex128";
    case at::kBool:
      return "bool";
    case at::kByte:
      return "uint8";
    default:
      return c10::isIntegralType(type, false) ? (c10::isSignedType(type) ? "int" : "uint") +
                                                    std::to_string(8 * c10::elementSize(type))
                                              : c10::toString(type);
  }
}

inline Tensor event_tensor(const at::Tensor& tensor, TorchWeights& weights) {
  const auto read = [held = tensor]() mutable -> const void* {
    const c10::AutoGradMode gradients(false);
    if (!held.is_cpu() || !held.is_contiguous() || held.is_conj() || held.is_neg()) {
      held = held.resolve_conj().resolve_neg().cpu().contiguous();
    }
    return held.const_data_ptr();
  };
  return {dtype_name(tensor.scalar_type()), tensor.sizes().vec(), read, weights.has(tensor)};
}

inline std::vector<Tensor> event_tensors(const std::vector<at::Tensor>& tensors,
                                         TorchWeights& weights) {
  std::vector<Tensor> all;
  for (const at::Tensor& tensor : tensors) {
    if (is_ordinary(tensor)) all.push_back(event_tensor(tensor, weights));
  }
  return all;
}

}  // namespace harness::detail
