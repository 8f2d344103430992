// Ops that change only the shape, and so need no dispatch.
#include "ops/view.hpp"

#include <algorithm>

#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {

Operation view_as(const Value& source, const Shape& shape) {
  const Value* const x = &source;
  require(element_count(shape) == x->count(), "a tensor of shape {} can't become {}", x->shape,
          shape);
  const auto fold = [=] {
    std::vector results{*x->constant};
    results[0].shape = shape;
    return results;
  };
  const auto lower = [=](Planner& planner, const Step& step) {
    const bool keeps_channels = x->rank() >= 2 && shape.size() >= 2 &&
                                std::equal(shape.begin(), shape.begin() + 2, x->shape.begin());
    const Layout layout = keeps_channels ? planner.layout(*x) : Layout::plain;
    planner.alias(step.output(), planner.read(*x, layout), layout);
  };
  return {.results = {{x->type, shape}}, .fold = fold, .lower = lower};
}

namespace {

Operation identity(const Call& call) { return view_as(call.input(), call.input().shape); }

Operation dropout(const Call& call) {
  const bool trains = call.has_input(2) && call.fixed(2).integers() != Shape{0};
  if (trains && (!call.has_input(1) || call.fixed(1).floats() != std::vector{0.0F})) {
    throw Unsupported("in training mode");
  }
  Operation operation = identity(call);
  if (call.node.outputs.size() == 1) return operation;

  const TensorType kind{call.opset < 10 ? call.input().type : DataType::boolean,
                        call.input().shape};
  const auto mask = [kind] {
    Tensor ones(kind);
    for (std::int64_t i = 0, end = kind.count(); i < end; ++i) ones.set(i, 1.0);
    return ones;
  };
  operation.results.push_back(kind);
  operation.fold = [mask, fold = operation.fold] { return std::vector{fold()[0], mask()}; };
  operation.lower = [mask, lower = operation.lower](Planner& planner, const Step& step) {
    lower(planner, step);
    planner.alias(step.output(1), planner.read(planner.constant(mask())));
  };
  return operation;
}

Operation reshape(const Call& call) {
  const Value& x = call.input();
  Shape shape = call.fixed(1).integers();
  for (std::size_t axis = 0; axis < shape.size() && !call.flag("allowzero"); ++axis) {
    if (shape[axis] == 0 && axis < x.shape.size()) shape[axis] = x.shape[axis];
  }
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    const std::int64_t others = element_count(shape);
    require(others > 0 && x.count() % others == 0, "a tensor of shape {} can't become {}", x.shape,
            call.fixed(1).integers());
    *free = x.count() / others;
  }
  return view_as(x, shape);
}

Operation flatten(const Call& call) {
  const Value& x = call.input();
  std::int64_t axis = call.integer("axis", 1);
  if (axis != x.rank()) axis = resolve_axis(axis, x.rank());
  return view_as(x, {count_before(x.shape, axis), count_from(x.shape, axis)});
}

Operation squeeze(const Call& call) {
  const Value& x = call.input();
  const Shape axes = resolve_axes(call.list("axes", 1).value_or(Shape{}), x.rank());
  Shape shape;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool goes = axes.empty() ? x.shape[axis] == 1 : std::ranges::count(axes, axis) > 0;
    if (!goes) shape.push_back(x.shape[axis]);
  }
  return view_as(x, shape);
}

Operation unsqueeze(const Call& call) {
  Shape axes = call.required_list("axes", 1);
  axes = resolve_axes(axes, call.input().rank() + std::ssize(axes));
  std::ranges::sort(axes);
  Shape shape = call.input().shape;
  for (const std::int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return view_as(call.input(), shape);
}

}  // namespace

std::vector<Op> view_ops() {
  return {{"Identity", identity},
          {"Dropout", dropout, Types::floats, 3, {"ratio", "seed"}, {1, 2}},
          {"Reshape", reshape, Types::all, 2, {"allowzero"}, {1}},
          {"Flatten", flatten, Types::all, 1, {"axis"}},
          {"Squeeze", squeeze, Types::all, 2, {"axes"}, {1}},
          {"Unsqueeze", unsqueeze, Types::all, 2, {"axes"}, {1}}};
}

}  // namespace onnx_gpu
