#include "ops/shape_inputs.hpp"

#include <algorithm>
#include <ranges>

#include "ops/op.hpp"

namespace onnx_gpu {
namespace {

void trace_branches(const Node& node, std::set<std::string>& needed);

// Adds to `needed`, the values that must be known before the run, those that they come from.
void trace_needs(const Graph& graph, std::set<std::string>& needed) {
  const auto is_needed = [&](const std::string& name) {
    return !name.empty() && needed.contains(name);
  };
  for (const Node& node : std::views::reverse(graph.nodes)) {
    const Op* const op = find_op(node.op);
    const bool reads_only_shape = node.op == "Shape" || node.op == "Size" || node.op == "EyeLike";
    if (op == nullptr || reads_only_shape) continue;
    const bool must_fold = op->folds && std::ranges::any_of(node.outputs, is_needed);
    for (std::size_t i = 0; i < (node.op == "CastLike" ? 1 : any_number) && i < node.inputs.size();
         ++i) {
      if (must_fold || std::ranges::count(op->fixed_inputs, i) > 0) needed.insert(node.inputs[i]);
    }
    trace_branches(node, needed);
  }
}

void trace_branches(const Node& node, std::set<std::string>& needed) {
  for (const auto& [name, attribute] : node.attributes) {
    const auto* const branch = std::get_if<Subgraph>(&attribute);
    if (branch == nullptr) continue;
    for (std::size_t i = 0; i < std::min(node.outputs.size(), (*branch)->outputs.size()); ++i) {
      if (!node.outputs[i].empty() && needed.contains(node.outputs[i]))
        needed.insert((*branch)->outputs[i]);
    }
    trace_needs(**branch, needed);
  }
}

}  // namespace

std::set<std::string> shape_deciding_inputs(const Graph& graph) {
  std::set<std::string> needed;
  trace_needs(graph, needed);
  std::erase_if(needed, [&](const std::string& name) {
    return std::ranges::count(graph.inputs, name, &Input::name) == 0;
  });
  return needed;
}

}  // namespace onnx_gpu
