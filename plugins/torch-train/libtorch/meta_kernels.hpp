// Ops on the meta device give shapes and do no arithmetic. Some have such a kernel only in Python.
#pragma once

namespace torch_train {

// Adds those of convolutional networks, where LibTorch has none.
void add_meta_kernels();

}  // namespace torch_train
