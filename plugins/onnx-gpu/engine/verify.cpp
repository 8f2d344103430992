#include "engine/verify.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <cmath>

#include "engine/difference.hpp"
#include "reference/reference.hpp"

namespace onnx_gpu {
namespace {

// The indices that a TopK, an ArgMax or an ArgMin makes, or null.
const Value* choices_of(const Task& task) {
  const bool chooses = task.op == "TopK" || task.op == "ArgMax" || task.op == "ArgMin";
  // ONNX Runtime can be asked only for values that have names.
  return chooses && !task.outputs.back()->name.empty() && !task.nodes[0]->inputs[0]->name.empty()
             ? task.outputs.back()
             : nullptr;
}

Difference compare(const Program& program, const Value& value, const Tensor& ours,
                   const Tensor& theirs) {
  const auto joins = [&](const Instruction& node) {
    return node.op == "Concat" && node.outputs[0] == &value;
  };
  const auto concat = std::ranges::find_if(program.instructions, joins);
  if (concat == program.instructions.end()) return difference(ours, theirs);
  Shape sizes;
  for (const Value* part : concat->inputs) sizes.push_back(part->shape[concat->operation.axis]);
  return difference_by_parts(ours, theirs, concat->operation.axis, sizes);
}

Difference worst_output(const Program& program, const std::vector<Tensor>& outputs,
                        const Reference& reference) {
  Difference worst;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Value& output = *program.outputs[i];
    const Difference found = compare(program, output, outputs[i], reference.values.at(output.name));
    if (found.error > worst.error) {
      worst = {found.error, fmt::format("in the output '{}', {}", output.name, found.text)};
    }
  }
  return worst;
}

// As the engine does with constants, so that a mask doesn't count as diverging.
Tensor within_fp16(Tensor tensor) {
  for (std::int64_t i = 0, end = is_real(tensor.type) ? tensor.count() : 0; i < end; ++i) {
    tensor.set(i, nearest_in_f16_range(tensor.real(i)));
  }
  return tensor;
}

bool is_disputed(const Task& task) {
  return !task.nodes.empty() && task.nodes[0]->operation.is_disputed;
}

// ONNX Runtime would crash on one, and half of the random integers are zeros.
void refuse_zero_divisors(const Verification& what) {
  const Executable* traced = nullptr;
  for (const Instruction& node : what.program.instructions) {
    if ((node.op != "Div" && node.op != "Mod") || is_real(node.inputs[1]->type)) continue;
    const Value& divisor = *node.inputs[1];
    if (traced == nullptr && !divisor.constant) traced = &what.trace();
    if (!divisor.constant && !traced->plan().placements.contains(&divisor)) continue;
    if (std::ranges::count(
            (divisor.constant ? *divisor.constant : traced->read(divisor)).integers(), 0) > 0) {
      throw harness::Error(fmt::format(
          "{} node '{}' divides an integer by zero; give it other `inputs`", node.op, node.name));
    }
  }
}

// Both engines' every value. ONNX Runtime is made to go on from our choices in TopK and ArgMax,
// from our quantized levels, and from our results of the disputed nodes.
class Trace {
 public:
  Trace(const Verification& what, const NamedTensors& inputs) : what_(what), ours_(what.trace()) {
    std::vector<std::string> wanted = what.graph.outputs;
    NamedTensors imposed;
    for (const Task& task : ours_.plan().tasks) {
      for (const Value* output : task.outputs) {
        if (output->name.empty()) continue;
        wanted.push_back(output->name);
        if (is_disputed(task) || output->rounding > 0) imposed[output->name] = ours_.read(*output);
      }
      if (const Value* const choices = choices_of(task)) {
        imposed[choices->name] = ours_.read(*choices);
        wanted.push_back(task.nodes[0]->inputs[0]->name);
      }
    }
    theirs_ = run_reference(what.model, inputs, wanted, imposed);
  }

  [[nodiscard]] Difference worst(const std::vector<Tensor>& outputs) const {
    Difference found = worst_output(what_.program, outputs, theirs_);
    for (const Task& task : ours_.plan().tasks) {
      for (const Value* output : task.outputs) {
        const bool is_imposed = output == choices_of(task) || output->rounding > 0;
        const Difference own =
            is_imposed && !output->name.empty() ? of_output(task, *output) : Difference{};
        if (own.error > found.error) found = {own.error, "for '" + task.name + "', " + own.text};
      }
    }
    return found;
  }

  [[nodiscard]] std::string first_divergence(double tolerance) const {
    for (const Task& task : ours_.plan().tasks) {
      for (const Value* output : task.outputs) {
        if (output->name.empty()) continue;
        const Difference found = of_output(task, *output);
        if (found.error <= tolerance) continue;
        std::string fused;
        for (const Instruction* node : std::span(task.nodes).subspan(1)) {
          fused += fmt::format("{} '{}'", fused.empty() ? ", fused with" : ",", node->name);
        }
        return fmt::format("The first node that diverges is '{}' ({}{}): {}", task.name, task.op,
                           fused, found.text);
      }
    }
    return "No node that runs on the device diverges, so a constant does";
  }

  [[nodiscard]] std::vector<std::string> disputes(double tolerance) const {
    std::vector<std::string> nodes;
    for (const Task& task : ours_.plan().tasks) {
      if (!is_disputed(task) || task.outputs[0]->name.empty()) continue;
      const Value& output = *task.outputs[0];
      if (difference(ours_.read(output), theirs_.replaced.at(output.name)).error > tolerance)
        nodes.push_back(task.name);
    }
    return nodes;
  }

 private:
  [[nodiscard]] Difference of_output(const Task& task, const Value& value) const {
    if (&value == choices_of(task)) return of_choices(task);
    if (value.rounding > 0)
      return difference_of_levels(ours_.read(value), theirs_.replaced.at(value.name),
                                  value.rounding);
    const Tensor& theirs = theirs_.values.at(value.name);
    return difference(ours_.read(value), what_.fp16 ? within_fp16(theirs) : theirs);
  }

  [[nodiscard]] Difference of_choices(const Task& task) const {
    const Value& choices = *task.outputs.back();
    const Instruction& node = *task.nodes[0];
    return difference_of_choices(ours_.read(choices), theirs_.replaced.at(choices.name),
                                 theirs_.values.at(node.inputs[0]->name), node.operation.axis);
  }

  const Verification& what_;
  const Executable& ours_;
  Reference theirs_;
};

Verdict verify_by_trace(const Verification& what, const NamedTensors& inputs,
                        const std::vector<Tensor>& outputs) {
  const double tolerance = tolerance_for(what.fp16);
  const Trace trace(what, inputs);
  const Difference found = trace.worst(outputs);
  if (found.error <= tolerance) return {found.error, trace.disputes(tolerance)};
  throw harness::Error(
      fmt::format("its outputs differ from ONNX Runtime's: {} (a relative error of {:.2g}, where "
                  "{} is allowed). {}. Set {}`verify: false` to time it anyway",
                  found.text, found.error, tolerance, trace.first_divergence(tolerance),
                  what.fp16 ? "`precision: fp32`, or " : ""));
}

}  // namespace

double tolerance_for(bool fp16) { return fp16 ? 0.1 : 1e-3; }

Verdict verify(const Verification& what, const std::vector<Tensor>& outputs) {
  refuse_zero_divisors(what);
  NamedTensors inputs;
  for (std::size_t i = 0; i < what.inputs.size(); ++i)
    inputs[what.graph.inputs[i].name] = what.inputs[i];
  try {
    const double error =
        worst_output(what.program, outputs, run_reference(what.model, inputs, what.graph.outputs))
            .error;
    if (error <= tolerance_for(what.fp16)) return {error};
    try {
      return verify_by_trace(what, inputs, outputs);
    } catch (const NoReference& none) {
      throw ReferenceFails(
          fmt::format("the outputs differ by {:.2g}, and it can't trace that to a node: {}", error,
                      none.what()));
    }
  } catch (const ReferenceFails& failure) {
    const auto disputed = [](const Instruction& node) { return node.operation.is_disputed; };
    if (std::ranges::any_of(what.program.instructions, disputed)) throw NoReference(failure.what());
    throw harness::Error(
        fmt::format("ONNX Runtime, which checks the outputs, fails on these inputs: {}. Set "
                    "`verify: false` to time it anyway",
                    failure.what()));
  }
}

}  // namespace onnx_gpu
