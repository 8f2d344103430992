#pragma once

#include "plan/program.hpp"

namespace onnx_gpu {

// The operation that gives `source` another shape, and moves nothing.
Operation view_as(const Value& source, const Shape& shape);

}  // namespace onnx_gpu
