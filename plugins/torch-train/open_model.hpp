#pragma once

#include <memory>

#include "model.hpp"

namespace torch_train {

// What the `model` parameter names: a Python function, a TorchScript file or a built-in network.
std::unique_ptr<Model> open_model(harness::State& state, c10::Device device);

}  // namespace torch_train
