// MaxPool and AveragePool.
#include "ops/op.hpp"
#include "ops/window.hpp"

namespace onnx_gpu {
namespace {

Operation pool(const Call& call) {
  const Value* const x = &call.input();
  const Window window = window_of(call, call.attribute<Shape>("kernel_shape"));
  Shape shape = window.result;
  shape.insert(shape.begin(), {x->shape[0], x->shape[1]});
  const bool is_max = call.node.op == "MaxPool";
  const bool gives_indices = is_max && call.node.outputs.size() > 1;
  const Words constants =
      words(window.constants(), window.z.after, window.y.after, window.x.after, is_max,
            call.flag("count_include_pad"), gives_indices, call.flag("storage_order"));
  const auto lower = [=](Planner& planner, const Step& step) {
    const Layout layout = gives_indices ? Layout::plain : planner.layout(*x);
    const bool by_quad = layout == Layout::packed;
    const Region source = planner.read(*x, layout);
    const Region result = planner.write(step.output(), layout);
    const Region indices = gives_indices ? planner.write_as(step.output(1), Element::i32) : result;
    planner.dispatch_each({planner.shader("pool", x->type, by_quad), constants},
                          {{result, indices}, {source}}, step.output().count() / (by_quad ? 4 : 1));
  };
  Operation operation{
      .results = {{x->type, shape}}, .lower = lower, .is_disputed = window.is_disputed};
  if (gives_indices) operation.results.push_back({DataType::int64, shape});
  return operation;
}

}  // namespace

std::vector<Op> pool_ops() {
  return {{"MaxPool",
           pool,
           Types::floats,
           1,
           window_attributes({"ceil_mode", "storage_order"}),
           {},
           false},
          {"AveragePool",
           pool,
           Types::floats,
           1,
           window_attributes({"ceil_mode", "count_include_pad"}),
           {},
           false}};
}

}  // namespace onnx_gpu
