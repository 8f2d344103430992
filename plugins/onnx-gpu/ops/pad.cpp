#include <algorithm>

#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// In the shader's order.
const std::vector<std::string> modes{"constant", "edge", "reflect", "wrap"};

Operation pad(const Call& call) {
  const Value& x = call.input();
  const Shape pads = call.required_list("pads", 1);
  const Shape axes = resolve_axes(call.list("axes", 3).value_or(all_axes(x.rank())), x.rank());
  require(pads.size() == 2 * axes.size(), "its pads {} don't fit the axes {}", pads, axes);
  require(!call.has_input(2) || (call.input(2).count() == 1 && call.input(2).type == x.type),
          "its value isn't a single number of the input's type");
  const auto mode = std::ranges::find(modes, call.text("mode", "constant")) - modes.begin();

  const Shape strides = strides_of(x.shape);
  Shape shape = x.shape;
  Shape before(x.rank());
  Shape kept = x.shape;
  std::int64_t start = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    constexpr std::int64_t far = std::int64_t{1} << 48U;
    const std::int64_t axis = axes[i];
    const std::int64_t first = std::clamp(pads[i], -far, far);
    const std::int64_t last = std::clamp(pads[axes.size() + i], -far, far);
    shape[axis] += first + last;
    before[axis] = std::max<std::int64_t>(first, 0);
    const std::int64_t cut = std::min(before[axis] - first, x.shape[axis]);
    start += cut * strides[axis];
    kept[axis] = std::max<std::int64_t>(kept[axis] - cut + std::min<std::int64_t>(last, 0), 0);
    require(mode == 0 || kept[axis] > 0 || shape[axis] == 0, "it has no edge to pad from");
  }
  const auto lower = [=, value = call.real("value", 0)](Planner& planner, const Step& step) {
    const DataType type = step.output().type;
    const Value& filling = step.has_input(2)
                               ? step.input(2)
                               : planner.constant(Tensor::of(std::vector{value}).cast(type));
    const std::vector reads{planner.read(step.input()), planner.read(filling)};
    planner.dispatch_each({planner.shader("pad", type),
                           words(mode, shape.size(), start, axes_words(shape), axes_words(before),
                                 axes_words(kept), axes_words(strides))},
                          {{planner.write(step.output())}, reads}, step.output().count());
  };
  return {.results = {{x.type, shape}}, .lower = lower};
}

}  // namespace

std::vector<Op> pad_ops() {
  return {{"Pad", pad, Types::all, 4, {{"mode", modes}, "pads", "value"}, {1, 3}, false}};
}

}  // namespace onnx_gpu
