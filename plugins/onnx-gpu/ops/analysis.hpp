// From a graph to a program: checks every node, finds every shape, and folds constants.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/graph.hpp"
#include "model/room.hpp"
#include "plan/program.hpp"

namespace onnx_gpu {

// The graph's inputs whose values decide a shape.
std::set<std::string> shape_deciding_inputs(const Graph& graph);

// `inputs` are in the graph's order. Throws harness::Error, which lists all that is unsupported, or
// else names the first node that is wrong. `room` is for the constants that are folded.
Program analyze(const Graph& graph, const std::vector<Tensor>& inputs, Room room = {});

// The same list, as far as it can be made without inputs. Returns if there is nothing on it.
void refuse_unsupported(const Graph& graph);

}  // namespace onnx_gpu
