#include <algorithm>

#include "ops/elementwise.hpp"
#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// In the shader's order.
const std::vector<std::string> grid_paddings{"zeros", "border", "reflection"};

Operation grid_sample(const Call& call) {
  const Value* const x = &call.input(0);
  const Value* const grid = &call.input(1);
  require(x->rank() > 2 && grid->rank() == x->rank() && grid->shape[0] == x->shape[0] &&
              grid->shape.back() == x->rank() - 2 && count_from(x->shape, 2) > 0,
          "a grid of shape {} doesn't fit an input of shape {}", grid->shape, x->shape);
  if (x->rank() > 5) throw Unsupported("in more than three dimensions");
  Shape shape{x->shape[0], x->shape[1]};
  shape.insert(shape.end(), grid->shape.begin() + 1, grid->shape.end() - 1);
  const std::string mode = call.text("mode", "linear");
  const int taps = mode.ends_with("cubic") ? 4 : 1 + static_cast<int>(mode.ends_with("linear"));
  const Words constants = words(
      taps,
      std::ranges::find(grid_paddings, call.text("padding_mode", "zeros")) - grid_paddings.begin(),
      call.flag("align_corners"), shape[1], count_from(shape, 2), count_from(x->shape, 2),
      x->rank() - 2, axes_words({x->shape.rbegin(), x->shape.rend() - 2}));
  const auto lower = [=](Planner& planner, const Step& step) {
    const std::vector reads{planner.read(*x), planner.read(as_type(planner, *grid, x->type))};
    planner.dispatch_each({planner.shader("grid_sample", x->type), constants},
                          {{planner.write(step.output())}, reads}, step.output().count());
  };
  return {.results = {{x->type, shape}}, .lower = lower};
}

}  // namespace

std::vector<Op> grid_sample_ops() {
  return {{"GridSample",
           grid_sample,
           Types::floats,
           2,
           {"align_corners",
            {"mode", {"nearest", "linear", "bilinear", "cubic", "bicubic"}},
            {"padding_mode", grid_paddings}},
           {},
           false}};
}

}  // namespace onnx_gpu
