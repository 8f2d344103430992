// ScatterElements, which the other scatters are rewritten to.
#include <algorithm>
#include <array>

#include "ops/combine.hpp"
#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

struct Scatter {
  const Value* data;
  const Value* indices;
  const Value* updates;
  std::int64_t axis;
  std::int64_t reduction;  // its place in scatter_reductions()

  [[nodiscard]] std::int64_t length() const { return data->shape[axis]; }
  [[nodiscard]] std::int64_t stride() const { return count_from(data->shape, axis + 1); }

  // Over the updates. Its paths are the result's, which stands still along the axis, and theirs.
  [[nodiscard]] Walk walk() const {
    Shape strides = strides_of(data->shape);
    strides[axis] = 0;
    return dense_walk(updates->shape, {strides});
  }
};

Tensor fold_scatter(const Scatter& scatter) {
  using enum Combine;
  const Combine how = std::array{first, add, mul, min, max}.at(scatter.reduction);
  Tensor result = *scatter.data->constant;
  const Tensor& updates = *scatter.updates->constant;
  const Walk walk = scatter.walk();
  for (std::int64_t i = 0, end = updates.count(); i < end; ++i) {
    const std::int64_t index =
        (scatter.indices->constant->integer(i) + scatter.length()) % scatter.length();
    const std::int64_t to = walk.offset(0, i) + (index * scatter.stride());
    if (is_real(result.type)) {
      result.set(to, combine(how, updates.real(i), result.real(to)));
    } else {
      result.set(to, combine(how, updates.integer(i), result.integer(to)));
    }
  }
  return result;
}

// Updates that are reduced may meet in one place, so one invocation takes all those along the axis.
// That needs no atomics, and every run rounds alike.
void lower_scatter(Planner& planner, const Scatter& scatter, const Value& output) {
  constexpr std::int64_t longest_loop = 2048;  // lavapipe cuts long ones off
  const Region source = planner.read(*scatter.data);
  const std::vector reads{planner.read_as(*scatter.indices, Element::i32),
                          planner.read(*scatter.updates)};
  const Region result = planner.write(output);
  copy_on_device(planner, dense_walk({output.count()}, {{1}}), output.type, source, result);
  Walk walk = scatter.walk();
  const std::int64_t turns =
      scatter.reduction == 0 ? 1 : std::exchange(walk.extents[scatter.axis], 1);
  walk.simplify();
  const Words constants =
      words(scatter.reduction, scatter.length(), scatter.stride(),
            count_from(scatter.updates->shape, scatter.axis + 1), walk.constants());
  for (std::int64_t first = 0; first < turns; first += longest_loop) {
    planner.dispatch_each(
        {planner.shader("scatter", output.type), constants},
        {{result}, reads, {}, words(first, std::min(turns, first + longest_loop))},
        element_count(walk.extents));
  }
}

Operation scatter_elements(const Call& call) {
  const std::vector<std::string> reductions = scatter_reductions();
  const Scatter scatter{
      &call.input(0), &call.input(1), &call.input(2),
      resolve_axis(call.integer("axis", 0), call.input().rank()),
      std::ranges::find(reductions, call.text("reduction", "none")) - reductions.begin()};
  require_elements_fit(*scatter.indices, *scatter.data, scatter.axis);
  require_indices(*scatter.indices, scatter.length());
  require(scatter.updates->shape == scatter.indices->shape &&
              scatter.updates->type == scatter.data->type,
          "its updates don't have the shape of its indices, or the type of its data");
  if (scatter.reduction == 1 && scatter.data->type == DataType::boolean)
    throw Unsupported("that adds bools");
  return {.results = {*scatter.data},
          .fold = [=] { return std::vector{fold_scatter(scatter)}; },
          .lower = [=](Planner& planner,
                       const Step& step) { lower_scatter(planner, scatter, step.output()); },
          .may_overflow = scatter.reduction != 0};
}

}  // namespace

std::vector<std::string> scatter_reductions() { return {"none", "add", "mul", "min", "max"}; }

std::vector<Op> scatter_ops() {
  return {{"ScatterElements",
           scatter_elements,
           Types::all,
           3,
           {"axis", {"reduction", scatter_reductions()}}},
          {"Scatter", scatter_elements, Types::all, 3, {"axis"}}};
}

}  // namespace onnx_gpu
