#include <algorithm>

#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// In the shader's order.
const std::vector<std::string> modes{"constant", "edge", "reflect", "wrap"};

// As pad.comp does along one axis. It is outside [0, size) where the result is the filling.
std::int64_t source_place(const std::string& mode, std::int64_t at, std::int64_t size) {
  const auto wrapped = [at](std::int64_t period) { return ((at % period) + period) % period; };
  if (mode == "edge") return std::clamp<std::int64_t>(at, 0, size - 1);
  if (mode == "wrap") return wrapped(size);
  if (mode == "constant") return at;
  return size - 1 - std::abs(wrapped(std::max<std::int64_t>((2 * size) - 2, 1)) - (size - 1));
}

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
  const Tensor old_filling = Tensor::of(std::vector{call.real("value", 0)}).cast(x.type);
  const auto fold = [=, source = &x, given = call.has_input(2) ? &call.input(2) : nullptr] {
    Tensor result({source->type, shape});
    for (std::int64_t i = 0, end = result.count(); i < end; ++i) {
      std::int64_t from = start;
      for (std::size_t axis = 0; axis < shape.size() && from >= 0; ++axis) {
        const std::int64_t place =
            (i / count_from(shape, static_cast<std::int64_t>(axis) + 1)) % shape[axis];
        const std::int64_t at = source_place(modes[mode], place - before[axis], kept[axis]);
        from = at >= 0 && at < kept[axis] ? from + (at * strides[axis]) : -1;
      }
      result.set(i, given != nullptr ? *given->constant : old_filling, 0);
      if (from >= 0) result.set(i, *source->constant, from);
    }
    return std::vector{result};
  };
  const auto lower = [=](Planner& planner, const Step& step) {
    const DataType type = step.output().type;
    const Value& filling = step.has_input(2) ? step.input(2) : planner.constant(old_filling);
    const std::vector reads{planner.read(step.input()), planner.read(filling)};
    planner.dispatch_each({planner.shader("pad", type),
                           words(mode, shape.size(), start, axes_words(shape), axes_words(before),
                                 axes_words(kept), axes_words(strides))},
                          {{planner.write(step.output())}, reads}, step.output().count());
  };
  return {.results = {{x.type, shape}}, .fold = fold, .lower = lower};
}

}  // namespace

std::vector<Op> pad_ops() {
  return {{"Pad", pad, Types::all, 4, {{"mode", modes}, "pads", "value"}, {1, 3}}};
}

}  // namespace onnx_gpu
