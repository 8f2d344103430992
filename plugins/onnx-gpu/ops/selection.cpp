// TopK, ArgMax and ArgMin. Their kernels write 32-bit indices, which are widened when something
// reads them.
#include <algorithm>

#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

struct Selection {
  std::int64_t axis;
  std::int64_t k;
  bool largest;
  bool prefers_last;
};

void sort_passes(Planner& planner, const Value& x, const Selection& how, Region values,
                 Region indices) {
  constexpr std::int64_t fan_in = 8;
  const std::int64_t length = x.shape[how.axis];
  const Region source = planner.read(x);
  Region runs = source;  // which the first pass doesn't read
  for (std::int64_t run = 1; run == 1 || run < length; run *= fan_in) {
    const Region merged =
        run * fan_in >= length ? indices : planner.blocks().allocate(x.count() * 4);
    planner.dispatch_each(
        {planner.shader("top_k", x.type), words(length, count_from(x.shape, how.axis + 1), how.k,
                                                run, fan_in, how.largest, how.prefers_last)},
        {{merged, values}, {source, runs}},
        x.count() / length * divide_up(length, run) * std::min(run, how.k));
    runs = merged;
  }
}

Operation top_k(const Call& call) {
  const Value& x = call.input();
  const std::int64_t axis = resolve_axis(call.integer("axis", -1), x.rank());
  const Shape k = call.has("k") ? Shape{call.integer("k", 0)} : call.fixed(1).integers();
  require(k.size() == 1 && k[0] >= 0 && k[0] <= x.shape[axis], "it can't take {} of {}",
          fmt::format("{}", fmt::join(k, ", ")), x.shape[axis]);
  Shape shape = x.shape;
  shape[axis] = k[0];
  const Selection how{axis, k[0], call.flag("largest", true), false};
  return {.results = {{x.type, shape}, {DataType::int64, shape}},
          .lower =
              [how](Planner& planner, const Step& step) {
                const Region values = planner.write(step.output(0));
                sort_passes(planner, step.input(), how, values,
                            planner.write_as(step.output(1), Element::i32));
              },
          .axis = axis};
}

Operation arg_extreme(const Call& call) {
  const Value* const x = &call.input();
  const std::int64_t axis = resolve_axis(call.integer("axis", 0), x->rank());
  const std::int64_t length = x->shape[axis];
  require(length > 0, "its axis is empty");
  Shape shape = x->shape;
  shape[axis] = 1;
  if (!call.flag("keepdims", true)) shape.erase(shape.begin() + axis);
  const Selection how{axis, 1, call.node.op == "ArgMax", call.flag("select_last_index")};
  const auto lower = [=](Planner& planner, const Step& step) {
    const Region indices = planner.write_as(step.output(), Element::i32);
    constexpr std::int64_t longest_scan = 1024;
    if (length > longest_scan) {
      return sort_passes(planner, *x, how, planner.write(planner.temporary({x->type, shape})),
                         indices);
    }
    planner.dispatch_each(
        {planner.shader("arg_max", x->type),
         words(length, count_from(x->shape, axis + 1), how.prefers_last, how.largest)},
        {{indices}, {planner.read(*x)}}, step.output().count());
  };
  return {.results = {{DataType::int64, shape}}, .lower = lower, .axis = axis};
}

}  // namespace

std::vector<Op> selection_ops() {
  // Sorted results are also a valid answer to `sorted: 0`.
  return {{"TopK", top_k, Types::numbers, 2, {"axis", "k", "largest", "sorted"}, {1}, false},
          {"ArgMax",
           arg_extreme,
           Types::numbers,
           1,
           {"axis", "keepdims", "select_last_index"},
           {},
           false},
          {"ArgMin",
           arg_extreme,
           Types::numbers,
           1,
           {"axis", "keepdims", "select_last_index"},
           {},
           false}};
}

}  // namespace onnx_gpu
