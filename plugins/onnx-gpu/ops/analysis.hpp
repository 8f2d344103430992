// From a graph to a program: checks every node, finds every shape, and folds constants.
#pragma once

#include <vector>

#include "model/graph.hpp"
#include "model/room.hpp"
#include "plan/program.hpp"
#include "rewrites/binding_limit.hpp"

namespace onnx_gpu {

// `inputs` are in the graph's order. Throws harness::Error, which lists all that is unsupported, or
// else names the first node that is wrong. `room` is for the constants that are folded. Tensors
// over `limit` are split where that is possible.
Program analyze(const Graph& graph, const std::vector<Tensor>& inputs, Room room = {},
                BindingLimit limit = {});

// The same list, as far as it can be made without inputs. Returns if there is nothing on it.
void refuse_unsupported(const Graph& graph);

}  // namespace onnx_gpu
