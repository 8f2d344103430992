#include "segmentation_loss.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/upsample_bilinear2d.h>
#include <ATen/ops/zeros_like.h>

#include "interface.hpp"

namespace torch_train {
namespace {

using at::Tensor;

constexpr double aux_weight = 0.4;

Tensor log_probabilities(const Tensor& logits, const Tensor& masks) {
  return at::upsample_bilinear2d(logits.to(at::kFloat), {masks.size(1), masks.size(2)}, false)
      .log_softmax(1);
}

}  // namespace

// Ignored pixels get a weight of 0. Picking out the others would make the host wait for the device.
Tensor segmentation_loss(const Tensors& logits, const Tensor& masks) {
  if (logits.empty() || logits[0].dim() != 4) {
    throw harness::Error(
        "the segmentation loss needs logits of batch × classes × height × width; for another "
        "loss, give the model as a Python function");
  }
  const Tensor is_valid = masks.ne(ignored_label).unsqueeze(1);
  const Tensor weights = is_valid.to(at::kFloat);
  const Tensor labels = masks.unsqueeze(1) * is_valid;
  const Tensor count = weights.sum().clamp_min(1);
  const auto cross_entropy = [&](const Tensor& of_truth) {
    return -(of_truth * weights).sum() / count;
  };

  const Tensor logs = log_probabilities(logits[0], masks);
  const Tensor of_truth = logs.gather(1, labels);
  const Tensor predicted = (logs.exp() * weights).sum(at::IntArrayRef{0, 2, 3});
  const auto by_class = [&](const Tensor& values) {
    return at::zeros_like(predicted).scatter_add(0, labels.flatten(), values.flatten());
  };
  const Tensor overlap = by_class(of_truth.exp() * weights);
  const Tensor dice = (1 - (((2 * overlap) + 1) / (predicted + by_class(weights) + 1))).mean();

  Tensor total = cross_entropy(of_truth) + dice;
  if (logits.size() > 1 && logits[1].dim() == 4 && logits[1].size(1) == logits[0].size(1)) {
    total =
        total + (aux_weight * cross_entropy(log_probabilities(logits[1], masks).gather(1, labels)));
  }
  return total * masks.size(0);
}

}  // namespace torch_train
