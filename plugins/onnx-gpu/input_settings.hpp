#pragma once

#include <harness/plugin.hpp>

#include "model/inputs.hpp"

namespace onnx_gpu {

// From the parameters `shapes`, `inputs` and `seed`. It reads the files that `inputs` names.
InputSettings input_settings(const harness::State& state);

}  // namespace onnx_gpu
