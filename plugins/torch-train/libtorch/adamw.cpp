#include "adamw.hpp"

#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_foreach_addcdiv.h>
#include <ATen/ops/_foreach_addcmul.h>
#include <ATen/ops/_foreach_div.h>
#include <ATen/ops/_foreach_lerp.h>
#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_foreach_sqrt.h>
#include <ATen/ops/view_as_real.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <cmath>

namespace torch_train {
namespace {

// PyTorch's defaults.
constexpr double beta1 = 0.9;
constexpr double beta2 = 0.999;
constexpr double epsilon = 1e-8;
constexpr double weight_decay = 0.01;

at::Tensor as_real(const at::Tensor& tensor) {
  return tensor.is_complex() ? at::view_as_real(tensor) : tensor;
}

}  // namespace

AdamW::AdamW(const Tensors& parameters, double rate, bool all_at_once)
    : rate_(rate), all_at_once_(all_at_once) {
  for (const at::Tensor& parameter : parameters) slots_.push_back({parameter, {}, {}});
}

void AdamW::step() {
  const c10::NoGradGuard no_gradients;
  std::vector<Slot*> due;
  for (Slot& slot : slots_) {
    if (!slot.parameter.grad().defined()) continue;
    if (slot.steps++ == 0) {
      slot.mean = at::zeros_like(as_real(slot.parameter));
      slot.mean_square = at::zeros_like(slot.mean);
    }
    due.push_back(&slot);
  }
  const std::size_t at_once = all_at_once_ ? due.size() : 1;
  for (std::size_t first = 0; first < due.size(); first += at_once)
    update(std::span(due).subspan(first, at_once));
}

// Algorithm 2 of Loshchilov and Hutter, "Decoupled Weight Decay Regularization".
void AdamW::update(std::span<Slot* const> slots) const {
  Tensors weights, gradients, means, mean_squares;
  std::vector<c10::Scalar> corrections, step_sizes;
  for (const Slot* slot : slots) {
    weights.push_back(as_real(slot->parameter));
    gradients.push_back(as_real(slot->parameter.grad()));
    means.push_back(slot->mean);
    mean_squares.push_back(slot->mean_square);
    corrections.emplace_back(std::sqrt(1 - std::pow(beta2, slot->steps)));
    step_sizes.emplace_back(-rate_ / (1 - std::pow(beta1, slot->steps)));
  }
  at::_foreach_mul_(weights, 1 - (rate_ * weight_decay));
  at::_foreach_lerp_(means, gradients, 1 - beta1);
  at::_foreach_mul_(mean_squares, beta2);
  at::_foreach_addcmul_(mean_squares, gradients, gradients, 1 - beta2);
  const Tensors scales = at::_foreach_sqrt(mean_squares);
  at::_foreach_div_(scales, corrections);
  at::_foreach_add_(scales, epsilon);
  at::_foreach_addcdiv_(weights, means, scales, step_sizes);
}

void AdamW::zero_grad() {
  for (const Slot& slot : slots_) slot.parameter.mutable_grad().reset();
}

Tensors AdamW::state() const {
  Tensors moments;
  for (const Slot& slot : slots_) {
    if (slot.steps > 0) moments.insert(moments.end(), {slot.mean, slot.mean_square});
  }
  return moments;
}

}  // namespace torch_train
