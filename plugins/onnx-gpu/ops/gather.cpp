// Ops that pick elements by a tensor of indices.
#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// The walk's paths are the data's, which stands still along `axis`, and the indices'.
Operation pick(const Call& call, std::int64_t axis, const Shape& shape, Walk walk) {
  const Value* const data = &call.input(0);
  const Value* const indices = &call.input(1);
  const std::int64_t length = data->shape[axis];
  const std::int64_t stride = count_from(data->shape, axis + 1);
  require(length > 0 || element_count(shape) == 0, "it picks from an empty axis");
  require_indices(*indices, length);
  walk.simplify();
  const auto fold = [=] {
    Tensor result({data->type, shape});
    for (std::int64_t i = 0, end = result.count(); i < end; ++i) {
      const std::int64_t index = (indices->constant->integer(walk.offset(1, i)) + length) % length;
      result.set(i, *data->constant, walk.offset(0, i) + (index * stride));
    }
    return std::vector{result};
  };
  const auto lower = [=](Planner& planner, const Step& step) {
    const std::vector reads{planner.read(*data), planner.read_as(*indices, Element::i32)};
    planner.dispatch_each(
        {planner.shader("gather", data->type), words(length, stride, walk.constants())},
        {{planner.write(step.output())}, reads}, step.output().count());
  };
  return {.results = {{data->type, shape}}, .fold = fold, .lower = lower};
}

Operation gather(const Call& call) {
  const Value& data = call.input(0);
  const Value& indices = call.input(1);
  const std::int64_t axis = resolve_axis(call.integer("axis", 0), data.rank());
  Shape shape = data.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin(), indices.shape.end());
  return pick(call, axis, shape,
              {{count_before(data.shape, axis), indices.count(), count_from(data.shape, axis + 1)},
               {{{count_from(data.shape, axis), 0, 1}}, {{0, 1, 0}}}});
}

Operation gather_elements(const Call& call) {
  const Value& data = call.input(0);
  const Shape& shape = call.input(1).shape;
  const std::int64_t axis = resolve_axis(call.integer("axis", 0), data.rank());
  require_elements_fit(call.input(1), data, axis);
  Shape strides = strides_of(data.shape);
  strides[axis] = 0;
  return pick(call, axis, shape, dense_walk(shape, {strides}));
}

}  // namespace

std::vector<Op> gather_ops() {
  return {{"Gather", gather, Types::all, 2, {"axis"}},
          {"GatherElements", gather_elements, Types::all, 2, {"axis"}}};
}

}  // namespace onnx_gpu
