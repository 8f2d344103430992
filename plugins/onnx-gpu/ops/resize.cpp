#include <algorithm>
#include <cmath>

#include "ops/elementwise.hpp"
#include "ops/op.hpp"
#include "ops/resize_taps.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

using Axes = std::vector<ResizedAxis>;

// Exporters often give an empty tensor for an input that they leave out.
bool is_given(const Call& call, std::size_t i) {
  return call.has_input(i) && call.input(i).count() > 0;
}

void scale_by(const std::vector<float>& scales, const Shape& which, Axes& axes) {
  require(scales.size() == which.size(), "its scales {} don't fit the axes {}", scales, which);
  for (std::size_t i = 0; i < which.size(); ++i) {
    ResizedAxis& axis = axes[which[i]];
    const float size = scales[i] * static_cast<float>(axis.source);
    require(scales[i] > 0 && size < 0x1p48F, "{} is no scale", scales[i]);
    axis.scale = scales[i];
    axis.result = static_cast<std::int64_t>(size);
  }
}

void scale_to(const Shape& sizes, const Shape& which, const std::string& policy, Axes& axes) {
  require(sizes.size() == which.size(), "its sizes {} don't fit the axes {}", sizes, which);
  std::vector<float> scales;
  for (std::size_t i = 0; i < which.size(); ++i) {
    ResizedAxis& axis = axes[which[i]];
    require(axis.source > 0 || sizes[i] == 0, "its input is empty");
    axis.result = sizes[i];
    if (axis.source > 0)
      axis.scale = static_cast<float>(sizes[i]) / static_cast<float>(axis.source);
    scales.push_back(axis.scale);
  }
  if (policy == "stretch") return;
  element_count(sizes);
  const float scale = policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales);
  for (const std::int64_t i : which) {
    axes[i].scale = scale;
    axes[i].result = std::llround(scale * static_cast<float>(axes[i].source));
  }
}

Axes axes_of(const Call& call, const Resampling& how) {
  const Value& x = call.input();
  const Shape which = resolve_axes(call.integers("axes", all_axes(x.rank())), x.rank());
  Axes axes;
  for (const std::int64_t extent : x.shape) axes.push_back({extent, extent});
  if (is_given(call, 3)) {
    scale_to(call.fixed(3).integers(), which, call.text("keep_aspect_ratio_policy", "stretch"),
             axes);
  } else {
    scale_by(call.fixed(call.opset < 11 ? 1 : 2).floats(), which, axes);
  }
  if (how.transform == "tf_crop_and_resize") {
    const std::vector<float> crop = call.fixed(1).floats();
    require(crop.size() == 2 * which.size(), "its roi {} doesn't fit the axes {}", crop, which);
    for (std::size_t i = 0; i < which.size(); ++i) {
      axes[which[i]].from = crop[i];
      axes[which[i]].to = crop[which.size() + i];
    }
  }
  const auto is_fractional = [](const ResizedAxis& axis) {
    return std::abs((axis.scale * static_cast<float>(axis.source)) -
                    static_cast<float>(axis.result)) > 0.01F;
  };
  if (how.transform == "align_corners" && std::ranges::any_of(axes, is_fractional)) {
    throw Unsupported(
        "with align_corners and scales that give a fractional size, on which the standard and ONNX "
        "Runtime disagree");
  }
  return axes;
}

bool changes(const ResizedAxis& axis) {
  return axis.source != axis.result || axis.scale != 1 || axis.from != 0 || axis.to != 1;
}

// The table's region, and the shader's three constants for it.
std::pair<Region, Words> hold_taps(Planner& planner, const Resampling& how,
                                   const ResizedAxis& axis) {
  const std::vector<Tap> taps =
      taps_for(changes(axis) ? how : Resampling{"nearest", "asymmetric"}, axis);
  const std::span bytes = std::as_bytes(std::span(taps));
  return {planner.blocks().hold({bytes.begin(), bytes.end()}),
          words(axis.source, axis.result, std::ssize(taps) / axis.result)};
}

// Each dispatch resamples two neighbouring axes.
void lower_resize(Planner& planner, const Step& step, const Resampling& how, const Axes& axes,
                  float outside) {
  const Value* source = &step.input();
  const bool by_quad = planner.layout(*source) == Layout::packed && !changes(axes[1]);
  const Layout layout = by_quad ? Layout::packed : Layout::plain;
  for (std::int64_t last = std::ssize(axes) - 1; last >= 0; --last) {
    if (!changes(axes[last])) continue;
    TensorType kind = *source;
    kind.shape[last] = axes[last].result;
    const std::int64_t inner = count_from(stored_shape(kind.shape, layout), last + 1);
    const ResizedAxis& after = axes[last];
    ResizedAxis before;
    if (last > 0 && changes(axes[last - 1])) {
      before = axes[--last];
      kind.shape[last] = before.result;
    }
    const Value& result = planner.temporary(kind);
    const Region written = planner.write(result, layout);  // which also bounds the tables
    const auto [rows, down] = hold_taps(planner, how, before);
    const auto [columns, across] = hold_taps(planner, how, after);
    const std::int64_t width = by_quad ? 4 : 1;
    planner.dispatch_each(
        {planner.shader("resize", kind.type, by_quad), words(inner / width, outside, down, across)},
        {{written}, {planner.read(*source, layout), rows, columns}}, kind.count() / width);
    source = &result;
  }
  emit_cast(planner, *source, step.output());
}

Operation resize(const Call& call) {
  const bool is_old = call.opset < 11;
  const Resampling how{
      call.text("mode", "nearest"),
      call.text("coordinate_transformation_mode", is_old ? "asymmetric" : "half_pixel"),
      call.text("nearest_mode", is_old ? "" : "round_prefer_floor"),
      call.real("cubic_coeff_a", -0.75F),
      call.flag("exclude_outside"),
      call.flag("antialias")};
  TensorType kind{call.input().type};
  if (!is_real(kind.type) && how.mode != "nearest") throw Unsupported("that interpolates integers");
  const Axes axes = axes_of(call, how);
  for (const ResizedAxis& axis : axes) kind.shape.push_back(axis.result);
  return {.results = {kind},
          .lower = [=, outside = call.real("extrapolation_value", 0)](
                       Planner& planner,
                       const Step& step) { lower_resize(planner, step, how, axes, outside); },
          .is_disputed = std::ranges::any_of(axes, [](const ResizedAxis& axis) {
            return axis.source == axis.result && axis.scale != 1;
          })};
}

}  // namespace

std::vector<Op> resize_ops() {
  const std::vector<AttributeRule> attributes{
      {"mode", {"nearest", "linear", "cubic"}},
      {"coordinate_transformation_mode",
       {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
        "tf_half_pixel_for_nn", "tf_crop_and_resize"}},
      {"nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}},
      {"keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}},
      "antialias",
      "axes",
      "cubic_coeff_a",
      "exclude_outside",
      "extrapolation_value"};
  return {{"Resize", resize, Types::all, 4, attributes, {1, 2, 3}, false}};
}

}  // namespace onnx_gpu
