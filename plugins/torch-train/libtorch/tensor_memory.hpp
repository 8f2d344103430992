#pragma once

#include <cstdint>
#include <functional>

#include "tensors.hpp"

namespace torch_train {

// The most bytes that tensors hold on the device during `step`: those `kept` between steps, and
// what it allocates.
std::int64_t peak_tensor_memory(c10::Device device, const Tensors& kept,
                                const std::function<void()>& step);

}  // namespace torch_train
