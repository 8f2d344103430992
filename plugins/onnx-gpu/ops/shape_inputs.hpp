#pragma once

#include <set>
#include <string>

#include "model/graph.hpp"

namespace onnx_gpu {

// The graph's inputs whose values decide a shape, or which branch of an If runs.
std::set<std::string> shape_deciding_inputs(const Graph& graph);

}  // namespace onnx_gpu
