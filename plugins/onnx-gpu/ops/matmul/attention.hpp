#pragma once

#include "plan/planner.hpp"

namespace onnx_gpu {

// Runs a step whose MatMul has taken on the rest of an attention, as one dispatch.
void lower_attention(Planner& planner, const Step& step, const FusedAttention& attention);

}  // namespace onnx_gpu
