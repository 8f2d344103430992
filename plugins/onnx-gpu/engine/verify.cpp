#include "engine/verify.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <cmath>

#include "engine/difference.hpp"
#include "reference/reference.hpp"

namespace onnx_gpu {
namespace {

// The indices that a TopK or an ArgMax makes, or null.
const Value* choices_of(const Task& task) {
  const bool chooses = task.op == "TopK" || task.op == "ArgMax";
  return chooses && !task.outputs.back()->name.empty() ? task.outputs.back() : nullptr;
}

Difference worst_output(const Graph& graph, const std::vector<Tensor>& outputs,
                        const Reference& reference) {
  Difference worst;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Difference found = difference(outputs[i], reference.values.at(graph.outputs[i]));
    if (found.error > worst.error) {
      worst = {found.error, fmt::format("in the output '{}', {}", graph.outputs[i], found.text)};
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

// Both engines' every value, where ONNX Runtime is made to go on from our TopK and ArgMax choices.
class Trace {
 public:
  Trace(const Verification& what, const NamedTensors& inputs) : what_(what), ours_(what.trace()) {
    std::vector<std::string> wanted = what.graph.outputs;
    NamedTensors imposed;
    for (const Task& task : ours_.plan().tasks) {
      for (const Value* output : task.outputs) {
        if (!output->name.empty()) wanted.push_back(output->name);
      }
      if (const Value* const choices = choices_of(task)) {
        imposed[choices->name] = ours_.read(*choices);
        wanted.push_back(task.nodes[0]->inputs[0]->name);
      }
    }
    theirs_ = run_reference(what.model, inputs, wanted, imposed);
  }

  [[nodiscard]] Difference worst(const std::vector<Tensor>& outputs) const {
    Difference found = worst_output(what_.graph, outputs, theirs_);
    for (const Task& task : ours_.plan().tasks) {
      if (choices_of(task) == nullptr) continue;
      const Difference choice = of_choices(task);
      if (choice.error > found.error)
        found = {choice.error, "for '" + task.name + "', " + choice.text};
    }
    return found;
  }

  [[nodiscard]] std::string first_divergence(double tolerance) const {
    for (const Task& task : ours_.plan().tasks) {
      for (const Value* output : task.outputs) {
        if (output->name.empty()) continue;
        const Difference found = output == choices_of(task) ? of_choices(task) : of_value(*output);
        if (found.error <= tolerance) continue;
        std::string fused;
        for (const Instruction* node : std::span(task.nodes).subspan(1)) {
          fused += fmt::format("{} '{}'", fused.empty() ? ", fused with" : ",", node->name);
        }
        return fmt::format("The first node that diverges is '{}' ({}{}), whose {}", task.name,
                           task.op, fused, found.text);
      }
    }
    return "No node that runs on the device diverges, so a constant does";
  }

 private:
  [[nodiscard]] Difference of_value(const Value& value) const {
    const Tensor& theirs = theirs_.values.at(value.name);
    return difference(ours_.read(value), what_.fp16 ? within_fp16(theirs) : theirs);
  }

  [[nodiscard]] Difference of_choices(const Task& task) const {
    const Value& choices = *task.outputs.back();
    const Instruction& node = *task.nodes[0];
    return difference_of_choices(ours_.read(choices), theirs_.replaced.at(choices.name),
                                 theirs_.values.at(node.inputs[0]->name),
                                 node.operation.chosen_axis);
  }

  const Verification& what_;
  const Executable& ours_;
  Reference theirs_;
};

}  // namespace

double tolerance_for(bool fp16) { return fp16 ? 0.1 : 1e-3; }

double verify(const Verification& what, const std::vector<Tensor>& outputs) {
  const double tolerance = tolerance_for(what.fp16);
  NamedTensors inputs;
  for (std::size_t i = 0; i < what.inputs.size(); ++i)
    inputs[what.graph.inputs[i].name] = what.inputs[i];
  Difference found =
      worst_output(what.graph, outputs, run_reference(what.model, inputs, what.graph.outputs));
  if (found.error <= tolerance) return found.error;

  const Trace trace(what, inputs);
  found = trace.worst(outputs);
  if (found.error <= tolerance) return found.error;
  throw harness::Error(
      fmt::format("its outputs differ from ONNX Runtime's: {} (a relative error of {:.2g}, where "
                  "{} is allowed). {}. "
                  "Set {}`verify: false` to time it anyway",
                  found.text, found.error, tolerance, trace.first_divergence(tolerance),
                  what.fp16 ? "`precision: fp32`, or " : ""));
}

}  // namespace onnx_gpu
