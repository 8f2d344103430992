#include "ops/analysis.hpp"

#include <algorithm>
#include <ranges>

#include "ops/op.hpp"
#include "ops/refusals.hpp"
#include "ops/shape_inputs.hpp"
#include "rewrites/large_tensors.hpp"
#include "rewrites/large_weights.hpp"

namespace onnx_gpu {
namespace {

constexpr std::size_t largest_constant = std::size_t{1} << 31U;  // bytes
constexpr std::int64_t opset_of_rewrites = 21;
constexpr std::int64_t longest_list = 65'536;  // of axes, sizes and the like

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

using Values = std::vector<const Value*>;

class Analysis {
 public:
  // Without `inputs`, only nodes that depend on none get their shapes.
  Analysis(const Graph& graph, const std::vector<Tensor>* inputs, Room room, BindingLimit limit)
      : graph_(graph), room_(room), limit_(limit), splitter_(limit) {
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
    knows_opset_ = refusals_.check_opset(graph_);
    add_all(graph_.nodes);
    for (const std::string& name : graph_.outputs) {
      if (!values_.contains(name)) continue;
      program_.outputs.push_back(values_[name]);
      if (values_[name]->constant)
        refusals_.check_type(values_[name]->type, "output '" + name + "'");
    }
    refusals_.raise();
    if (!mistake_.empty()) throw harness::Error(mistake_);
    return std::move(program_);
  }

 private:
  const Value* define(const std::string& name, const TensorType& kind, Constant constant) {
    Value& value = *program_.values.emplace_back(
        std::make_unique<Value>(Value{kind, "", std::move(constant)}));
    give_name(value, name);
    return &value;
  }

  // Names within a branch mean nothing outside it, so the program doesn't keep them.
  void give_name(Value& value, const std::string& name) {
    if (branch_depth_ == 0) value.name = name;
    if (!name.empty()) values_[name] = &value;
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

  void add_all(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      try {
        if (refusals_.check_node(node) && knows_opset_) add(node);
      } catch (const Unsupported& why) {
        refusals_.add(node.op + ' ' + why.what(), "node '" + node.name + "'");
      } catch (const harness::Error& error) {
        if (mistake_.empty()) mistake_ = node.op + " node '" + node.name + "': " + error.what();
      }
    }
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
    const std::size_t first_new = program_.values.size();
    const Rewriter rewriter = rewriter_for(node);
    Values results;
    if (node.op == "If") {
      results = add_branch(call);
      if (results.empty()) return;
    } else {
      results = op.rewrite ? op.rewrite(call, rewriter) : add_instruction(op, call, node);
    }
    require(node.outputs.size() <= results.size(), "it has too many outputs");
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      // A result that is an older value, or has a name already, is renamed by an Identity.
      const auto made = program_.values | std::views::drop(first_new);
      const auto found = std::ranges::find(made, results[i], &std::unique_ptr<Value>::get);
      const bool is_free = found != made.end() && results[i]->name.empty();
      if (!is_free) rewriter.node("Identity", {results[i]}, {});
      Value& value = is_free ? **found : *program_.values.back();
      if (!is_real(value.type)) value.rounding = std::max(value.rounding, op.rounding);
      give_name(value, node.outputs[i]);
    }
  }

  // The results of the branch that an If takes. There are none if a node of it has failed.
  Values add_branch(const Call& call) {
    require(call.fixed(0).count() == 1, "its condition isn't a single bool");
    const Graph& branch =
        *call.attribute<Subgraph>(call.fixed(0).integer(0) != 0 ? "then_branch" : "else_branch");
    const auto outer = values_;
    ++branch_depth_;
    for (const auto& [name, constant] : branch.initializers) define(name, *constant, constant);
    add_all(branch.nodes);
    --branch_depth_;
    Values results = inputs_of({.inputs = branch.outputs}).value_or(Values{});
    values_ = outer;
    require(std::ranges::count(results, nullptr) == 0, "an output of its branch has no name");
    return results;
  }

  Rewriter rewriter_for(const Node& origin, std::int64_t opset = opset_of_rewrites) {
    const auto constant = [this](Tensor tensor) {
      const auto held = std::make_shared<const Tensor>(std::move(tensor));
      return define("", *held, held);
    };
    const auto node = [this, &origin, opset](const std::string& name, const Values& inputs,
                                             const Attributes& attributes) {
      const Node part{.op = name, .outputs = {""}, .attributes = attributes};
      const Op& op = *find_op(name);
      const Call call{part, opset, inputs};
      return (op.rewrite ? op.rewrite(call, rewriter_for(origin))
                         : add_instruction(op, call, origin))[0];
    };
    return {constant, node};
  }

  // Returns its results, which have no names yet. `origin` is the model's node that it is for.
  Values add_instruction(const Op& op, const Call& call, const Node& origin) {
    Instruction instruction{.name = origin.name,
                            .op = op.name,
                            .inputs = call.inputs,
                            .operation = op.analyze(call),
                            .origin = origin.op};
    Operation& operation = instruction.operation;
    operation.may_overflow = operation.may_overflow || op.types == Types::numbers;
    const auto is_known = [](const Value* input) { return input == nullptr || input->constant; };
    instruction.is_folded =
        !operation.lower || (operation.fold && std::ranges::all_of(call.inputs, is_known));
    for (const TensorType& result : operation.results) {
      require(result.bytes() <= largest_constant || !instruction.is_folded,
              "its constant of {} is too large, as the limit is {}; set `backend: onnxruntime`",
              bytes_text(result.bytes()), bytes_text(largest_constant));
      if (size_of(result.type) == 0) throw Unsupported("to " + name_of(result.type));
      if (instruction.is_folded)
        room_.take(result.bytes(), "the folded constants", "set `backend: onnxruntime`");
    }
    if (!instruction.is_folded && refusals_.check_types(op, instruction)) {
      const Rewriter rewriter = rewriter_for(origin, call.opset);
      auto whole = split_large_weights({call, rewriter}, limit_);
      if (!whole) whole = splitter_.split({call, rewriter}, operation);
      if (whole) return {&whole->value()};
    }

    std::vector<Tensor> folded = instruction.is_folded ? fold(operation) : std::vector<Tensor>{};
    for (std::size_t i = 0; i < operation.results.size(); ++i) {
      instruction.outputs.push_back(define(
          "", operation.results[i],
          instruction.is_folded ? std::make_shared<const Tensor>(std::move(folded[i])) : nullptr));
    }
    return program_.instructions.emplace_back(std::move(instruction)).outputs;
  }

  const Graph& graph_;
  Room room_;
  BindingLimit limit_;
  TensorSplitter splitter_;
  bool knows_opset_ = false;
  int branch_depth_ = 0;
  std::string mistake_;  // the first node that is wrong
  Program program_;
  Refusals refusals_;
  std::map<std::string, const Value*> values_;
};

}  // namespace

Program analyze(const Graph& graph, const std::vector<Tensor>& inputs, Room room,
                BindingLimit limit) {
  return Analysis(graph, &inputs, room, limit).run();
}

void refuse_unsupported(const Graph& graph) { Analysis(graph, nullptr, {}, {}).run(); }

}  // namespace onnx_gpu
