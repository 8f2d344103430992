#pragma once

#include "tensors.hpp"

namespace torch_train {

// batch × (cross-entropy + Dice + 0.4 × the auxiliary head's cross-entropy), without the pixels
// labelled 255. `logits` has the main head's and perhaps the auxiliary one's, each N × C × h × w.
// `masks` is N × H × W, of int64.
at::Tensor segmentation_loss(const Tensors& logits, const at::Tensor& masks);

}  // namespace torch_train
