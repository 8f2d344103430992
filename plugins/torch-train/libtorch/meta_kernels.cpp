#include "meta_kernels.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <torch/library.h>

#include "formulas.hpp"

namespace torch_train {
namespace {

using Arguments = c10::ArrayRef<const c10::IValue>;
using Results = std::vector<at::Tensor>;

// On the tensor's own device, since the weights may be real ones.
at::Tensor like(const c10::IValue& value) {
  return value.isTensor() && value.toTensor().defined() ? at::zeros_like(value.toTensor())
                                                        : at::Tensor();
}

Results same_shape(Arguments arguments) { return {like(arguments[0])}; }
Results in_place(Arguments arguments) { return {arguments[0].toTensor()}; }

Results convolution(Arguments arguments) {
  return {at::empty(convolved_shape(arguments), arguments[0].toTensor().options())};
}

Results convolution_backward(Arguments arguments) {
  const at::Tensor& weight = arguments[2].toTensor();
  return {like(arguments[1]), like(weight), weight.new_zeros({arguments[0].toTensor().size(1)})};
}

Results batch_norm(Arguments arguments) {
  const at::Tensor& input = arguments[0].toTensor();
  return {like(input), input.new_empty({input.size(1)}), input.new_empty({input.size(1)})};
}

Results batch_norm_backward(Arguments arguments) {
  return {like(arguments[1]), like(arguments[2]), like(arguments[2])};
}

template <Results (*Shapes)(Arguments)>
void boxed(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const std::size_t count = op.schema().arguments().size();
  const Results results =
      Shapes(Arguments(stack->data(), stack->size()).slice(stack->size() - count));
  stack->resize(stack->size() - count);
  stack->insert(stack->end(), results.begin(), results.end());
}

template <Results (*Shapes)(Arguments)>
void add(torch::Library& library, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto op = c10::Dispatcher::singleton().findOp({std::string("aten::") + name, ""});
    if (op && !op->hasKernelForDispatchKey(c10::DispatchKey::Meta))
      library.impl(name, torch::CppFunction::makeFromBoxedFunction<boxed<Shapes>>());
  }
}

}  // namespace

void add_meta_kernels() {
  // Not __FILE__, which would put the checkout's path into an installation.
  static torch::Library library(torch::Library::IMPL, "aten", c10::DispatchKey::Meta,
                                "meta_kernels.cpp", __LINE__);
  add<convolution>(library, {"convolution"});
  add<convolution_backward>(library, {"convolution_backward"});
  add<batch_norm>(library, {"native_batch_norm"});
  add<batch_norm_backward>(library, {"native_batch_norm_backward"});
  add<same_shape>(library,
                  {"relu", "hardtanh", "hardtanh_backward", "hardswish", "hardswish_backward"});
  add<in_place>(library, {"relu_", "hardtanh_", "hardswish_"});
}

}  // namespace torch_train
