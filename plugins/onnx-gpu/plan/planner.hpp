// What ops use to turn a step into dispatches.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "plan/blocks.hpp"
#include "plan/fusion.hpp"
#include "plan/plan.hpp"

namespace onnx_gpu {

using vulkan::Words;
using vulkan::words;
using Operands = vulkan::Operands<Region>;

class Planner {
 public:
  Planner(const PlanOptions& options, const std::vector<const Value*>& inputs);

  void add(const Step& step);
  Plan finish(const std::vector<const Value*>& outputs);

  // The rest is for ops.

  [[nodiscard]] const PlanOptions& options() const { return options_; }
  [[nodiscard]] bool tunes_for(vulkan::DeviceKind kind) const { return options_.tune_for == kind; }
  [[nodiscard]] Blocks& blocks() { return blocks_; }

  // The type of the first result of the step in hand.
  [[nodiscard]] DataType step_type() const { return task_.outputs.front()->type; }

  // How values of this type are stored between steps.
  [[nodiscard]] Element element(DataType type) const;

  // The layout that `value` can be read in at no cost: packed only if its quads are all full.
  [[nodiscard]] Layout layout(const Value& value) const;

  // These convert it first, if it was stored otherwise. A constant becomes weights.
  Region read(const Value& value, Layout layout = Layout::plain);
  Region read_as(const Value& value, Element element, Layout layout = Layout::plain);

  // New memory for `value`.
  Region write(const Value& value, Layout layout = Layout::plain);
  // The same, for an op that makes another element than the value is read in.
  Region write_as(const Value& value, Element element, Layout layout = Layout::plain);
  // Has `value` be what `region` holds.
  void alias(const Value& value, Region region, Layout layout = Layout::plain);

  // Values for use within a step.
  const Value& temporary(const TensorType& kind);
  const Value& constant(Tensor tensor);
  const Value& reshaped(const Value& value, const Shape& shape);
  const Value& reshaped(Value&& value, const Shape& shape) = delete;

  // Stored as the step's result is.
  Region weights(const std::vector<float>& numbers);

  // The name of a shader's build for this type, taking one element at a time or a quad.
  [[nodiscard]] std::string shader(const std::string& name, DataType type,
                                   bool by_quad = false) const;

  void dispatch(Dispatch dispatch);
  // For a shader that includes glsl/each.glsl, whose constants come before the kernel's.
  void dispatch_each(vulkan::Kernel kernel, Operands operands, std::int64_t count);
  // From one element to another, and into the range of a bool or a narrow integer.
  void dispatch_cast(const Placement& from, const Placement& to);

  void name_variant(std::string variant) { task_.variant = std::move(variant); }

 private:
  using Form = std::tuple<const Value*, Element, Layout>;

  Placement allocate(const Value& value, Element element, Layout layout);
  void wrap_around(const Value& value);
  void place(const Placement& placement);
  Region convert(const Value& value, Element element, Layout layout);

  const PlanOptions& options_;
  Blocks blocks_;
  Plan plan_;
  Task task_;
  std::map<Form, Region> forms_;
  std::map<const Value*, Placement> made_;  // the form that each value was made in
  std::deque<Value> own_values_;
};

}  // namespace onnx_gpu
