#include "ops/analysis.hpp"

#include <algorithm>
#include <ranges>

#include "ops/op.hpp"
#include "ops/refusals.hpp"

namespace onnx_gpu {
namespace {

constexpr std::size_t largest_constant = std::size_t{1} << 31U;  // bytes
constexpr std::int64_t longest_list = 65'536;                    // of axes, sizes and the like

void require_short_lists(const Op& op, const Call& call) {
  for (const std::size_t i : op.fixed_inputs) {
    if (!call.has_input(i) || !call.input(i).constant) continue;
    require(call.input(i).count() <= longest_list,
            "its input {} has {} numbers, and the limit is {}", i, call.input(i).count(),
            longest_list);
  }
}

// The steps towards an empty result need not be empty, and no limit has counted them.
std::vector<Tensor> fold(const Operation& operation) {
  const auto has_elements = [](const TensorType& result) { return result.count() > 0; };
  if (std::ranges::any_of(operation.results, has_elements)) return operation.fold();
  return std::vector<Tensor>(operation.results.begin(), operation.results.end());
}

class Analysis {
 public:
  // Without `inputs`, only nodes that depend on none get their shapes.
  Analysis(const Graph& graph, const std::vector<Tensor>* inputs, Room room)
      : graph_(graph), room_(room) {
    for (const auto& [name, constant] : graph.initializers) define(name, *constant, constant);
    const std::set<std::string> deciding = shape_deciding_inputs(graph);
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      const std::string& name = graph.inputs[i].name;
      const bool is_fixed = deciding.contains(name);
      if (!is_fixed) refusals_.check_type(graph.inputs[i].type, "input '" + name + "'");
      if (inputs == nullptr) continue;
      const Tensor& tensor = inputs->at(i);
      program_.inputs.push_back(
          define(name, tensor, is_fixed ? std::make_shared<const Tensor>(tensor) : nullptr));
    }
  }

  Program run() {
    const bool knows_opset = refusals_.check_opset(graph_);
    std::string mistake;
    for (const Node& node : graph_.nodes) {
      try {
        if (refusals_.check_node(node) && knows_opset) add(node);
      } catch (const Unsupported& why) {
        refusals_.add(node.op + ' ' + why.what(), "node '" + node.name + "'");
      } catch (const harness::Error& error) {
        if (mistake.empty()) mistake = node.op + " node '" + node.name + "': " + error.what();
      }
    }
    for (const std::string& name : graph_.outputs) {
      if (!values_.contains(name)) continue;
      program_.outputs.push_back(values_[name]);
      if (values_[name]->constant)
        refusals_.check_type(values_[name]->type, "output '" + name + "'");
    }
    refusals_.raise();
    if (!mistake.empty()) throw harness::Error(mistake);
    return std::move(program_);
  }

 private:
  const Value* define(const std::string& name, const TensorType& kind, Constant constant) {
    const Value* const value =
        program_.values
            .emplace_back(std::make_unique<Value>(Value{kind, name, std::move(constant)}))
            .get();
    if (!name.empty()) values_[name] = value;
    return value;
  }

  // Nothing if one comes from a node that failed.
  [[nodiscard]] std::optional<std::vector<const Value*>> inputs_of(const Node& node) const {
    std::vector<const Value*> inputs;
    for (const std::string& name : node.inputs) {
      if (!name.empty() && !values_.contains(name)) return std::nullopt;
      inputs.push_back(name.empty() ? nullptr : values_.at(name));
    }
    return inputs;
  }

  void add(const Node& node) {
    const Op& op = *find_op(node.op);
    const auto inputs = inputs_of(node);
    if (!inputs) {
      // It won't fold, so the type that it makes is one for the device.
      const Call call{node, graph_.opset};
      if (call.has("to"))
        refusals_.check_type(data_type(call.integer("to", 0)), "node '" + node.name + "'");
      return;
    }
    require(inputs->size() <= op.most_inputs && !node.outputs.empty(),
            "it has {} inputs and {} outputs", inputs->size(), node.outputs.size());
    for (const Value* input : *inputs) {
      if (input != nullptr && size_of(input->type) == 0)
        throw Unsupported("of " + name_of(input->type));
    }
    const Call call{node, graph_.opset, *inputs};
    require_short_lists(op, call);
    Instruction instruction{node.name, node.op, *inputs, {}, op.analyze(call)};
    const Operation& operation = instruction.operation;
    require(node.outputs.size() <= operation.results.size(), "it has too many outputs");
    const auto is_known = [](const Value* input) { return input == nullptr || input->constant; };
    instruction.is_folded =
        !operation.lower || (operation.fold && std::ranges::all_of(*inputs, is_known));
    for (const TensorType& result : operation.results) {
      require(result.bytes() <= largest_constant || !instruction.is_folded,
              "its constant of {} is too large, as the limit is {}; set `backend: onnxruntime`",
              bytes_text(result.bytes()), bytes_text(largest_constant));
      if (size_of(result.type) == 0) throw Unsupported("to " + name_of(result.type));
      if (instruction.is_folded)
        room_.take(result.bytes(), "the folded constants", "set `backend: onnxruntime`");
    }
    if (!instruction.is_folded) refusals_.check_types(op, instruction);

    std::vector<Tensor> folded = instruction.is_folded ? fold(operation) : std::vector<Tensor>{};
    for (std::size_t i = 0; i < operation.results.size(); ++i) {
      instruction.outputs.push_back(define(
          i < node.outputs.size() ? node.outputs[i] : "", operation.results[i],
          instruction.is_folded ? std::make_shared<const Tensor>(std::move(folded[i])) : nullptr));
    }
    program_.instructions.push_back(std::move(instruction));
  }

  const Graph& graph_;
  Room room_;
  Program program_;
  Refusals refusals_;
  std::map<std::string, const Value*> values_;
};

}  // namespace

std::set<std::string> shape_deciding_inputs(const Graph& graph) {
  std::set<std::string> needed;
  const auto is_needed = [&](const std::string& name) {
    return !name.empty() && needed.contains(name);
  };
  for (const Node& node : std::views::reverse(graph.nodes)) {
    const Op* const op = find_op(node.op);
    if (op == nullptr || node.op == "Shape") continue;
    const bool must_fold = op->folds && std::ranges::any_of(node.outputs, is_needed);
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (must_fold || std::ranges::count(op->fixed_inputs, i) > 0) needed.insert(node.inputs[i]);
    }
  }
  std::set<std::string> inputs;
  for (const Input& input : graph.inputs) {
    if (is_needed(input.name)) inputs.insert(input.name);
  }
  return inputs;
}

Program analyze(const Graph& graph, const std::vector<Tensor>& inputs, Room room) {
  return Analysis(graph, &inputs, room).run();
}

void refuse_unsupported(const Graph& graph) { Analysis(graph, nullptr, {}).run(); }

}  // namespace onnx_gpu
