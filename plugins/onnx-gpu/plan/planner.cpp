#include "plan/planner.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace onnx_gpu {
namespace {

// How the host hands a value over.
Element outer_element(DataType type) {
  if (type == DataType::float32) return Element::f32;
  if (type == DataType::float16) return Element::f16;
  return type == DataType::int64 ? Element::i64 : Element::i32;
}

std::int64_t pixels_of(const Value& value) {
  return element_count(std::span(value.shape).subspan(2));
}

}  // namespace

Planner::Planner(const PlanOptions& options, const std::vector<const Value*>& inputs)
    : options_(options), blocks_(options.device) {
  for (const Value* input : inputs) {
    Placement placement{.value = input, .element = outer_element(input->type)};
    if (!input->constant) {
      placement.region = write_as(*input, placement.element);
      plan_.placements[input] = placement;
    }
    plan_.inputs.push_back(placement);
  }
}

void Planner::add(const Step& step) {
  const Instruction& head = step.head();
  task_ = {.nodes = step.nodes,
           .name = head.name,
           .op = head.origin,
           .action = step.action,
           .outputs = step.outputs};
  for (const Instruction* node : step.nodes) task_.flops += node->operation.flops;
  const auto is_empty = [](const Value* output) { return output->count() == 0; };
  if (std::ranges::all_of(step.outputs, is_empty)) {
    for (const Value* output : step.outputs) write(*output);
  } else {
    head.operation.lower(*this, step);
    if (head.operation.may_overflow && is_narrow(step_type())) wrap_around(step.output());
  }
  for (const Value* output : step.outputs) plan_.placements[output] = made_.at(output);
  plan_.tasks.push_back(std::exchange(task_, {}));
}

void Planner::wrap_around(const Value& value) {
  const Placement wide{&value, read(value), Element::i32};
  dispatch_cast(wide, {&value, write(value), Element::i32});
}

Plan Planner::finish(const std::vector<const Value*>& outputs) {
  for (const Value* output : outputs) {
    const Element element = outer_element(output->type);
    plan_.outputs.push_back({output, read_as(*output, element), element});
  }
  const auto settle = [&](Region& region) {
    if (region.size > 0) region = blocks_.resolve(region);
  };
  for (Task& task : plan_.tasks) {
    for (Dispatch& dispatch : task.dispatches) {
      auto& [writes, reads, addressed, arguments] = dispatch.operands;
      for (auto* regions : {&writes, &reads, &addressed}) std::ranges::for_each(*regions, settle);
    }
  }
  for (auto& [value, placement] : plan_.placements) settle(placement.region);
  for (Placement& input : plan_.inputs) settle(input.region);
  for (Placement& output : plan_.outputs) settle(output.region);
  plan_.blocks = blocks_.release();
  return std::move(plan_);
}

Element Planner::element(DataType type) const {
  return type == DataType::float32 && options_.fp16 ? Element::f16 : outer_element(type);
}

Layout Planner::layout(const Value& value) const {
  const auto made = made_.find(&value);
  const bool is_packed = made != made_.end() && made->second.layout == Layout::packed;
  return is_packed && value.shape[1] % 4 == 0 ? Layout::packed : Layout::plain;
}

Region Planner::read(const Value& value, Layout layout) {
  return read_as(value, element(value.type), layout);
}

Region Planner::read_as(const Value& value, Element element, Layout layout) {
  const Form form{&value, element, layout};
  if (const auto known = forms_.find(form); known != forms_.end()) return known->second;
  const Region region = value.constant ? blocks_.hold(to_storage(*value.constant, element, layout))
                                       : convert(value, element, layout);
  return forms_[form] = region;
}

// Layouts are changed in the element of the steps, and elements in the plain layout.
Region Planner::convert(const Value& value, Element element, Layout layout) {
  const Placement made = made_.at(&value);
  const bool is_cast = layout == Layout::plain && element != made.element;
  const Layout other = layout == Layout::plain ? Layout::packed : Layout::plain;
  const Placement from = is_cast
                             ? Placement{&value, read_as(value, made.element), made.element}
                             : Placement{&value, read_as(value, element, other), element, other};
  if (!is_cast && pixels_of(value) == 1 && value.shape[1] % 4 == 0) return from.region;

  // Between steps it is a task of its own, so that a profile shows what it costs.
  const bool is_own_task = task_.dispatches.empty();
  Task interrupted;
  if (is_own_task) interrupted = std::exchange(task_, {.name = value.name});
  const Placement to = allocate(value, element, layout);
  if (is_cast) {
    dispatch_cast(from, to);
  } else {
    dispatch_each({fmt::format("pack.{}", name_of(element)),
                   words(layout == Layout::packed, value.shape[1], pixels_of(value))},
                  {{to.region}, {from.region}},
                  value.shape[0] * quads(value.shape[1]) * pixels_of(value));
  }
  if (is_own_task) {
    task_.op = is_cast ? "(convert)" : "(repack)";
    plan_.tasks.push_back(std::exchange(task_, std::move(interrupted)));
  }
  return to.region;
}

Placement Planner::allocate(const Value& value, Element element, Layout layout) {
  const std::size_t size = element_count(stored_shape(value.shape, layout)) * size_of(element);
  return {&value, blocks_.allocate(size), element, layout};
}

void Planner::place(const Placement& placement) {
  made_[placement.value] = placement;
  forms_[{placement.value, placement.element, placement.layout}] = placement.region;
}

Region Planner::write(const Value& value, Layout layout) {
  return write_as(value, element(value.type), layout);
}

Region Planner::write_as(const Value& value, Element element, Layout layout) {
  const Placement placement = allocate(value, element, layout);
  place(placement);
  return placement.region;
}

void Planner::alias(const Value& value, Region region, Layout layout) {
  place({&value, region, element(value.type), layout});
}

const Value& Planner::temporary(const TensorType& kind) {
  return own_values_.emplace_back(Value{kind, task_.name});
}

const Value& Planner::constant(Tensor tensor) {
  const auto held = std::make_shared<const Tensor>(std::move(tensor));
  return own_values_.emplace_back(Value{*held, task_.name, held});
}

const Value& Planner::reshaped(const Value& value, const Shape& shape) {
  if (shape == value.shape) return value;
  if (value.constant) {
    Tensor tensor = *value.constant;
    tensor.shape = shape;
    return constant(std::move(tensor));
  }
  const Value& view = temporary({value.type, shape});
  alias(view, read(value));
  return view;
}

Region Planner::weights(const std::vector<float>& numbers) {
  if (element(step_type()) == Element::f16)
    return blocks_.hold(to_storage(Tensor::of(numbers), Element::f16, {}));
  return blocks_.hold(Tensor::of(numbers).data);
}

std::string Planner::shader(const std::string& name, DataType type, bool by_quad) const {
  std::string scalar = fmt::format("{}.{}", name, name_of(element(type)));
  if (!by_quad) return scalar;
  const bool is_paired = tunes_for(vulkan::DeviceKind::software) && options_.device.has_int64 &&
                         element(type) == Element::f32;
  return scalar + (is_paired ? "x2x2" : "x4");
}

void Planner::dispatch(Dispatch dispatch) {
  if (!options_.device.has_int64 && dispatch.kernel.shader.find("i64") != std::string::npos) {
    throw harness::Error(options_.device.name +
                         " has no 64-bit integers; use another `device` or `backend: onnxruntime`");
  }
  if (!options_.device.has_fp16_storage &&
      dispatch.kernel.shader.find("f16") != std::string::npos) {
    throw harness::Error(options_.device.name +
                         " has no 16-bit storage; use another `device` or `backend: onnxruntime`");
  }
  const auto& [writes, reads, addressed, arguments] = dispatch.operands;
  for (const auto* regions : {&writes, &reads, &addressed}) {
    for (const Region& region : *regions) blocks_.require_bindable(region);
  }
  if (dispatch.groups > 0) task_.dispatches.push_back(std::move(dispatch));
}

void Planner::dispatch_each(vulkan::Kernel kernel, Operands operands, std::int64_t count) {
  constexpr std::int64_t group_size = 64;
  // On a CPU, starting an invocation costs more than most of these kernels do.
  const std::int64_t turns = tunes_for(vulkan::DeviceKind::software) && count > 4096 ? 16 : 1;
  kernel.constants = words(count, turns, kernel.constants);
  dispatch({std::move(kernel), std::move(operands), divide_up(count, group_size * turns)});
}

void Planner::dispatch_cast(const Placement& from, const Placement& to) {
  const DataType type = to.value->type;
  const vulkan::Kernel kernel{
      fmt::format("cast.{}.{}", name_of(from.element), name_of(to.element)),
      words(type == DataType::boolean, is_narrow(type) ? 8 * size_of(type) : 0, is_signed(type))};
  const std::size_t count = to.value->count();
  if (blocks_.is_bindable(from.region) && blocks_.is_bindable(to.region))
    return dispatch_each(kernel, {{to.region}, {from.region}}, to.value->count());
  const std::size_t step = std::bit_floor(options_.device.largest_binding / sizeof(std::int64_t));
  for (std::size_t first = 0; first < count; first += step) {
    const std::size_t length = std::min(step, count - first);
    const auto part = [&](const Placement& whole) {
      const std::size_t size = size_of(whole.element);
      return Region{whole.region.block, whole.region.offset + (first * size), length * size};
    };
    dispatch_each(kernel, {{part(to)}, {part(from)}}, static_cast<std::int64_t>(length));
  }
}

}  // namespace onnx_gpu
