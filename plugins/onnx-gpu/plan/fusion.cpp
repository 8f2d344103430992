#include "plan/fusion.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace onnx_gpu {
namespace {

using Function = Activation::Function;

bool is_silu(const Activation& activation) {
  return activation.gates && activation.function == Function::sigmoid;
}

const Value* other_input(const Instruction& node, const Value* one) {
  return node.inputs[node.inputs[0] == one ? 1 : 0];
}

// Whether `node` is an activation that the step can take on. The filling of a convolution's last
// quad goes through it too, and must stay finite.
bool can_end(const Step& step, const Instruction* node) {
  if (node == nullptr || !node->operation.activation) return false;
  const Function function = node->operation.activation->function;
  const bool has_filling = step.head().op.starts_with("Conv") && step.output().shape[1] % 4 != 0;
  return !has_filling ||
         (function != Function::log && function != Function::sqrt && function != Function::exp);
}

class Fuser {
 public:
  explicit Fuser(const Program& program) {
    // An output has a reader outside the graph.
    for (const Value* output : program.outputs) readers_[output].push_back(nullptr);
    for (const Instruction& node : std::views::reverse(program.instructions)) {
      if (node.is_folded || !is_needed(node)) continue;
      for (const Value* input : node.inputs) {
        if (input != nullptr) readers_[input].push_back(&node);
      }
    }
  }

  [[nodiscard]] bool is_needed(const Instruction& node) const {
    return std::ranges::any_of(node.outputs, [&](auto* one) { return readers_.contains(one); });
  }

  [[nodiscard]] bool is_taken(const Instruction& node) const { return taken_.contains(&node); }

  bool take_attention(Step& step) {
    const auto found = find_attention(step.head(), readers_);
    if (!found || std::ranges::any_of(found->nodes, [&](auto* node) { return is_taken(*node); }))
      return false;
    for (const Instruction* node : found->nodes) take(step, node);
    step.attention = found;
    return true;
  }

  // Adds to `step` all that it can take on.
  void extend(Step& step) {
    const Instruction& head = step.head();
    if (!is_real(step.output().type)) return;
    if (head.operation.activation) return take_gate(step, *head.operation.activation);
    const Takes takes = head.operation.takes;
    if (takes == Takes::nothing) return;
    if (takes == Takes::affine) take_affine(step);
    if (takes == Takes::bias) take_bias(step);
    step.epilogue.activation = take_activation(step);
    if (takes != Takes::activation && take_residual(step)) {
      step.epilogue.last = take_activation(step);
    }
  }

 private:
  // The one node that reads `value`, if it is still free and does so once.
  [[nodiscard]] const Instruction* sole_reader(const Value* value) const {
    const auto found = readers_.find(value);
    if (found == readers_.end() || found->second.size() != 1) return nullptr;
    const Instruction* reader = found->second[0];
    return taken_.contains(reader) ? nullptr : reader;
  }

  void take(Step& step, const Instruction* node) {
    taken_.insert(node);
    step.nodes.push_back(node);
    step.outputs = node->outputs;
  }

  // The Mul of x * f(x), given the node of f.
  [[nodiscard]] const Instruction* gate_of(const Instruction* node) const {
    if (node == nullptr || !node->operation.activation || node->operation.activation->gates) {
      return nullptr;
    }
    const Instruction* mul = sole_reader(node->outputs[0]);
    const bool gates = mul != nullptr && mul->op == "Mul" &&
                       other_input(*mul, node->outputs[0]) == node->inputs[0];
    return gates ? mul : nullptr;
  }

  void take_gate(Step& step, Activation activation) {
    const Instruction* mul = gate_of(&step.head());
    if (mul == nullptr) return;
    take(step, mul);
    activation.gates = true;
    step.epilogue.activation = activation;
  }

  Activation take_activation(Step& step) {
    const Instruction* sole = sole_reader(step.outputs[0]);
    if (can_end(step, sole)) {
      take(step, sole);
      return sole->operation.activation.value_or(Activation{});
    }
    const std::vector<const Instruction*>& readers = readers_.at(step.outputs[0]);
    if (readers.size() != 2) return {};
    for (const Instruction* reader : readers) {
      const Instruction* mul = can_end(step, reader) ? gate_of(reader) : nullptr;
      if (mul == nullptr) continue;
      take(step, reader);
      take(step, mul);
      Activation gated = reader->operation.activation.value_or(Activation{});
      gated.gates = true;
      return gated;
    }
    return {};
  }

  void take_affine(Step& step) {
    const Instruction* next = sole_reader(step.outputs[0]);
    if (next == nullptr || !next->operation.affine) return;
    step.epilogue.affine = &*next->operation.affine;
    take(step, next);
  }

  // What the step's only reader adds to its result without changing the shape, or null.
  [[nodiscard]] const Value* addend(const Step& step) const {
    const Instruction* next = sole_reader(step.outputs[0]);
    const bool adds = next != nullptr && (next->op == "Add" || next->op == "Sum") &&
                      next->inputs.size() == 2 && next->outputs[0]->shape == step.output().shape;
    return adds ? other_input(*next, step.outputs[0]) : nullptr;
  }

  void take_bias(Step& step) {
    const Value* row = addend(step);
    if (row == nullptr || (row->rank() > 0 && row->count() != row->shape.back())) return;
    step.epilogue.bias = row;
    take(step, sole_reader(step.outputs[0]));
  }

  bool take_residual(Step& step) {
    const Value* residual = addend(step);
    if (residual == nullptr || residual->shape != step.output().shape) return false;
    step.epilogue.residual = residual;
    take(step, sole_reader(step.outputs[0]));
    return true;
  }

  Readers readers_;
  std::set<const Instruction*> taken_;
};

// Of the step's first node. A residual add counts apart from it.
std::string action_of(const Step& step) {
  const Epilogue& epilogue = step.epilogue;
  const std::string& op = step.head().op;
  const bool is_relu = epilogue.activation.function == Function::relu && !epilogue.activation.gates;
  if (step.attention) return "Attention";
  if (is_silu(epilogue.activation)) {
    if (op == "Conv") return "ConvSiLU";
    if (op == "Sigmoid") return "SiLU";
  }
  if (epilogue.affine != nullptr) return is_relu ? "ConvBnRelu" : "ConvBn";
  if (epilogue.bias != nullptr) return "MatMulAdd";
  if (is_relu) return "OpRelu";
  if (epilogue.activation.function != Function::none) return "OpActivation";
  return op == "MatMul" && epilogue.residual != nullptr ? "MatMulAdd" : "Normal";
}

}  // namespace

Schedule schedule(const Program& program, const PlanOptions& options) {
  Schedule result{.actions = {{"Normal", 0}, {"Skip", 0}}};
  Fuser fuser(program);
  for (const Instruction& node : program.instructions) {
    if (node.is_folded || !fuser.is_needed(node) || fuser.is_taken(node)) {
      ++result.actions[node.is_folded ? "Folded" : "Skip"];
      continue;
    }
    Step step{.nodes = {&node}, .outputs = node.outputs};
    const bool attends =
        options.wanted(node, options.matmul) == "attention" && fuser.take_attention(step);
    if (options.fuse && !attends) fuser.extend(step);
    step.action = action_of(step);
    ++result.actions[step.action];
    const bool is_named = step.action == "MatMulAdd" && step.epilogue.bias == nullptr;
    if (step.epilogue.residual != nullptr && !is_named) {
      ++result.actions["ResidualAdd"];
      --result.actions["Skip"];
      step.action = step.action == "Normal" ? "ResidualAdd" : step.action + " + ResidualAdd";
    }
    result.steps.push_back(std::move(step));
  }
  // A step runs where its last node stood, since a residual may be made only just before that.
  std::ranges::sort(result.steps, {}, [](const Step& step) { return step.nodes.back(); });
  return result;
}

}  // namespace onnx_gpu
