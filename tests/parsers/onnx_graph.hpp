#pragma once

#include "choices.hpp"
#include "model/graph.hpp"

namespace parsers {

// A few nodes, of which all but perhaps the last are valid.
onnx_gpu::Graph any_graph(Choices& choices);

// Analyzes and plans it for a small device, and checks both results. False if it is refused.
bool check_graph(const onnx_gpu::Graph& graph, Choices& choices);

}  // namespace parsers
