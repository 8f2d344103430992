// Ops that only move elements.
#include <algorithm>
#include <numeric>

#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

Tensor take_on_host(const Walk& walk, const Value& source, const Shape& shape) {
  Tensor result({source.type, shape});
  copy_on_host(walk, *source.constant, result);
  return result;
}

Operation rearrange(const Value* x, const Shape& shape, const Walk& walk) {
  return {
      .results = {{x->type, shape}},
      .fold = [=] { return std::vector{take_on_host(walk, *x, shape)}; },
      .lower = [=](Planner& planner,
                   const Step& step) { take(planner, walk, *x, step.output(), Layout::plain); }};
}

Operation transpose(const Call& call) {
  const Value& x = call.input();
  Shape order = all_axes(x.rank());
  std::ranges::reverse(order);
  order = resolve_axes(call.integers("perm", order), x.rank());
  require(std::ssize(order) == x.rank(), "its perm {} doesn't fit the shape {}", order, x.shape);
  Shape shape;
  Path path;
  for (const std::int64_t axis : order) {
    shape.push_back(x.shape[axis]);
    path.strides.push_back(count_from(x.shape, axis + 1));
  }
  return rearrange(&x, shape, dense_walk(shape, path));
}

Operation expand(const Call& call) {
  const Value& x = call.input();
  const Shape shape = broadcast(x.shape, call.fixed(1).integers());
  return rearrange(&x, shape, dense_walk(shape, {broadcast_strides(x.shape, shape)}));
}

Operation tile(const Call& call) {
  const Value& x = call.input();
  const Shape repeats = call.fixed(1).integers();
  require(std::ssize(repeats) == x.rank(), "its repeats {} don't fit the shape {}", repeats,
          x.shape);
  Shape shape;
  Shape extents;
  Path path;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    extents.insert(extents.end(), {repeats[axis], x.shape[axis]});
    path.strides.insert(path.strides.end(), {0, count_from(x.shape, axis + 1)});
    shape.push_back(count_from(extents, 2 * axis));
  }
  return rearrange(&x, shape, dense_walk(extents, path));
}

// A box of a tensor, by axis.
struct Cut {
  explicit Cut(const Shape& whole) : starts(whole.size()), extents(whole), steps(whole.size(), 1) {}

  [[nodiscard]] bool keeps_quads() const {
    return starts[1] % 4 == 0 && extents[1] % 4 == 0 && steps[1] == 1;
  }

  [[nodiscard]] Walk walk(const Shape& whole, Layout layout) const {
    Path path{strides_of(stored_shape(whole, layout))};
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      const bool in_quads = layout == Layout::packed && axis == 1;
      path.start += path.strides[axis] * (in_quads ? starts[axis] / 4 : starts[axis]);
      path.strides[axis] *= steps[axis];
    }
    return dense_walk(stored_shape(extents, layout), path);
  }

  Shape starts;
  Shape extents;
  Shape steps;
};

// One result for each cut.
Operation cut_out(const Value* x, const std::vector<Cut>& cuts) {
  Operation operation;
  for (const Cut& cut : cuts) operation.results.push_back({x->type, cut.extents});
  operation.fold = [=] {
    std::vector<Tensor> results(cuts.size());
    std::ranges::transform(cuts, results.begin(), [&](const Cut& cut) {
      return take_on_host(cut.walk(x->shape, Layout::plain), *x, cut.extents);
    });
    return results;
  };
  operation.lower = [=](Planner& planner, const Step& step) {
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const bool packs = planner.layout(*x) == Layout::packed && cuts[i].keeps_quads();
      const Layout layout = packs ? Layout::packed : Layout::plain;
      take(planner, cuts[i].walk(x->shape, layout), *x, step.output(i), layout);
    }
  };
  return operation;
}

Operation slice(const Call& call) {
  const Value& x = call.input();
  const Shape starts = call.required_list("starts", 1);
  const Shape ends = call.required_list("ends", 2);
  const Shape axes =
      resolve_axes(call.list("axes", 3).value_or(all_axes(std::ssize(starts))), x.rank());
  const Shape steps = call.list("steps", 4).value_or(Shape(starts.size(), 1));
  require(ends.size() == starts.size() && axes.size() == starts.size() &&
              steps.size() == starts.size() && std::ranges::count(steps, 0) == 0,
          "its starts, ends, axes and steps differ in length, or a step is 0");
  Cut cut(x.shape);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t size = x.shape[axes[i]];
    if (size == 0) continue;
    const std::int64_t step = std::clamp(steps[i], -size, size);
    const std::int64_t back = step < 0 ? 1 : 0;
    const auto place = [&](std::int64_t at, std::int64_t least) {
      return std::clamp(at < 0 ? at + size : at, least, size - back);
    };
    const std::int64_t start = place(starts[i], 0);
    const std::int64_t span = (place(ends[i], -back) - start) * (step < 0 ? -1 : 1);
    cut.starts[axes[i]] = start;
    cut.steps[axes[i]] = step;
    cut.extents[axes[i]] = divide_up(std::max<std::int64_t>(span, 0), std::abs(step));
  }
  return cut_out(&x, {cut});
}

Operation split(const Call& call) {
  const Value& x = call.input();
  const std::int64_t axis = resolve_axis(call.integer("axis", 0), x.rank());
  const std::int64_t size = x.shape[axis];
  const std::int64_t parts = std::ssize(call.node.outputs);
  Shape even(parts, divide_up(size, parts));
  even.back() = size - (even.back() * (parts - 1));
  const Shape sizes = call.list("split", 1).value_or(even);
  require(
      std::ssize(sizes) == parts && call.integer("num_outputs", parts) == parts &&
          std::ranges::all_of(sizes, [&](std::int64_t one) { return one >= 0 && one <= size; }) &&
          std::reduce(sizes.begin(), sizes.end()) == size,
      "{} can't be split into {} for {} outputs", size, sizes, parts);
  std::vector<Cut> cuts(parts, Cut(x.shape));
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    cuts[i].starts[axis] = i == 0 ? 0 : cuts[i - 1].starts[axis] + sizes[i - 1];
    cuts[i].extents[axis] = sizes[i];
  }
  return cut_out(&x, cuts);
}

// For each part of a Concat, the walk from it into the whole.
std::vector<Walk> joining_walks(const std::vector<const Value*>& parts, const Shape& whole,
                                std::int64_t axis, Layout layout) {
  std::vector<Walk> walks;
  Path into{strides_of(stored_shape(whole, layout))};
  for (const Value* part : parts) {
    const Shape shape = stored_shape(part->shape, layout);
    walks.push_back({shape, {{strides_of(shape)}, into}});
    into.start += shape[axis] * into.strides[axis];
  }
  return walks;
}

void lower_concat(Planner& planner, const Step& step, std::int64_t axis) {
  const std::vector<const Value*>& parts = step.head().inputs;
  const Value& whole = step.output();
  const auto is_packed = [&](const Value* part) { return planner.layout(*part) == Layout::packed; };
  const auto has_quads = [](const Value* part) { return part->shape[1] % 4 == 0; };
  const bool packs = std::ranges::any_of(parts, is_packed) && std::ranges::all_of(parts, has_quads);
  const Layout layout = packs ? Layout::packed : Layout::plain;

  std::vector<Region> sources(parts.size());
  std::ranges::transform(parts, sources.begin(),
                         [&](auto* one) { return planner.read(*one, layout); });
  const Region result = planner.write(whole, layout);
  const bool is_contiguous = count_before(stored_shape(whole.shape, layout), axis) == 1;
  const std::vector<bool> in_place =
      is_contiguous ? planner.blocks().join(sources, result) : std::vector<bool>(parts.size());
  const std::vector<Walk> walks = joining_walks(parts, whole.shape, axis, layout);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!in_place[i]) copy_on_device(planner, walks[i], whole.type, sources[i], result);
  }
}

Operation concat(const Call& call) {
  call.require_one_type();
  TensorType kind = call.input();
  const std::int64_t axis = resolve_axis(call.attribute<std::int64_t>("axis"), kind.rank());
  for (std::size_t i = 1; i < call.inputs.size(); ++i) {
    Shape shape = call.input(i).shape;
    const std::int64_t size =
        std::ssize(shape) > axis ? std::exchange(shape[axis], kind.shape[axis]) : 0;
    require(shape == kind.shape, "the shapes {} and {} can't be joined on axis {}",
            call.input().shape, call.input(i).shape, axis);
    kind.shape[axis] += size;
    element_count(kind.shape);  // which throws long before the sum could overflow
  }
  const auto fold = [=, parts = call.inputs] {
    Tensor result(kind);
    const std::vector<Walk> walks = joining_walks(parts, kind.shape, axis, Layout::plain);
    for (std::size_t i = 0; i < parts.size(); ++i)
      copy_on_host(walks[i], *parts[i]->constant, result);
    return std::vector{result};
  };
  return {.results = {kind},
          .fold = fold,
          .lower = [=](Planner& planner, const Step& step) { lower_concat(planner, step, axis); },
          .axis = axis};
}

}  // namespace

std::vector<Op> movement_ops() {
  return {{"Transpose", transpose, Types::all, 1, {"perm"}},
          {"Expand", expand, Types::all, 2, {}, {1}},
          {"Tile", tile, Types::all, 2, {}, {1}},
          {"Slice", slice, Types::all, 5, {"starts", "ends", "axes"}, {1, 2, 3, 4}},
          {"Split", split, Types::all, 2, {"axis", "split", "num_outputs"}, {1}},
          {"Concat", concat, Types::all, any_number, {"axis"}}};
}

}  // namespace onnx_gpu
