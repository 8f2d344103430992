// Weights that are over the device's binding limit, such as a language model's embedding.
#pragma once

#include <optional>

#include "rewrites/binding_limit.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {

// If the node is a Gather, a MatMul or a Gemm of a constant matrix that is over `limit`: its
// result, joined from those for groups of the matrix's columns.
std::optional<Term> split_large_weights(const Rewrite& node, BindingLimit limit);

}  // namespace onnx_gpu
