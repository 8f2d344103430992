// Sums, means and maxima over axes.
#include <algorithm>
#include <limits>

#include "ops/op.hpp"
#include "ops/view.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

enum class Kind : std::uint8_t { sum, mean, max };

// From [outer, length, inner] to [outer, parts, inner].
struct Pass {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t parts;
  std::int64_t inner;
};

// Short loops keep a GPU busy and a long sum exact, and older lavapipes cut long ones off.
std::vector<Pass> passes_for(Shape shape, const Shape& sorted_axes) {
  constexpr std::int64_t longest = 64;
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < sorted_axes.size(); ++i) {
    const std::int64_t first = sorted_axes[i];
    std::int64_t length = std::exchange(shape[first], 1);
    for (; i + 1 < sorted_axes.size() && sorted_axes[i + 1] == sorted_axes[i] + 1; ++i) {
      length *= std::exchange(shape[sorted_axes[i + 1]], 1);
    }
    do {
      const std::int64_t parts = std::max<std::int64_t>(divide_up(length, longest), 1);
      passes.push_back({count_before(shape, first), length, parts, count_from(shape, first)});
      length = parts;
    } while (length > 1);
  }
  return passes;
}

void lower_reduction(Planner& planner, const Step& step, Kind kind, const Shape& axes) {
  const Value& x = step.input();
  const Layout layout = axes.front() >= 2 ? planner.layout(x) : Layout::plain;
  const std::vector<Pass> passes = passes_for(stored_shape(x.shape, layout), axes);
  const std::int64_t divisor =
      kind == Kind::mean && x.count() > 0 ? x.count() / step.output().count() : 1;
  Region source = planner.read(x, layout);
  for (const Pass& pass : passes) {
    const bool is_last = &pass == &passes.back();
    const std::int64_t count = pass.outer * pass.parts * pass.inner;
    const Region result =
        is_last ? planner.write(step.output(), layout)
                : planner.blocks().allocate(count * std::max<std::size_t>(size_of(x.type), 4));
    planner.dispatch_each({planner.shader("reduce", x.type),
                           words(pass.length, pass.parts, pass.inner, &pass == passes.data(),
                                 is_last, kind == Kind::max, x.type == DataType::boolean, divisor)},
                          {{result}, {source}}, count);
    source = result;
  }
}

double plus(double a, double b) { return a + b; }

// Integers wrap around, as on the device.
std::int64_t plus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + b);
}

template <class Number>
Tensor fold_reduction(const Tensor& x, Kind kind, const Shape& kept, const Shape& shape,
                      Number (Tensor::*read)(std::int64_t) const) {
  Number initial = 0;
  if (kind == Kind::max && x.type != DataType::boolean) {
    using Limits = std::numeric_limits<Number>;
    initial = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  }
  Tensor result({x.type, shape});
  std::vector<Number> totals(result.count(), initial);
  const Walk walk{x.shape, {{broadcast_strides(kept, x.shape)}}};
  for (std::int64_t i = 0, end = x.count(); i < end; ++i) {
    Number& total = totals[walk.offset(0, i)];
    total = kind == Kind::max ? std::max(total, (x.*read)(i)) : plus(total, (x.*read)(i));
  }
  for (std::int64_t i = 0; i < std::ssize(totals); ++i) {
    const std::int64_t share = std::max<std::int64_t>(x.count() / std::ssize(totals), 1);
    result.set(i, kind == Kind::mean ? totals[i] / static_cast<Number>(share) : totals[i]);
  }
  return result;
}

Operation reduce_over(const Value* x, Kind kind, Shape axes, bool keeps_axes) {
  if (axes.empty()) return view_as(*x, x->shape);
  std::ranges::sort(axes);
  Shape kept = x->shape;
  Shape shape;
  for (std::int64_t axis = 0; axis < x->rank(); ++axis) {
    const bool is_reduced = std::ranges::binary_search(axes, axis);
    if (is_reduced) kept[axis] = 1;
    if (keeps_axes || !is_reduced) shape.push_back(kept[axis]);
  }
  const auto fold = [=] {
    return std::vector{is_real(x->type)
                           ? fold_reduction(*x->constant, kind, kept, shape, &Tensor::real)
                           : fold_reduction(*x->constant, kind, kept, shape, &Tensor::integer)};
  };
  return {.results = {{x->type, shape}},
          .fold = fold,
          .lower = [=](Planner& planner, const Step& step) {
            lower_reduction(planner, step, kind, axes);
          }};
}

Op reduction(const char* name, Kind kind, Types types) {
  const auto analyze = [kind](const Call& call) {
    const Value& x = call.input();
    Shape axes = resolve_axes(call.list("axes", 1).value_or(Shape{}), x.rank());
    if (axes.empty() && !call.flag("noop_with_empty_axes")) axes = all_axes(x.rank());
    return reduce_over(&x, kind, axes, call.flag("keepdims", true));
  };
  return {name, analyze, types, 2, {"axes", "keepdims", "noop_with_empty_axes"}, {1}};
}

Operation global_average_pool(const Call& call) {
  Shape axes = all_axes(call.input().rank());
  std::erase_if(axes, [](std::int64_t axis) { return axis < 2; });
  return reduce_over(&call.input(), Kind::mean, axes, true);
}

}  // namespace

std::vector<Op> reduce_ops() {
  return {reduction("ReduceSum", Kind::sum, Types::numbers),
          reduction("ReduceMean", Kind::mean, Types::numbers),
          reduction("ReduceMax", Kind::max, Types::all),
          {"GlobalAveragePool", global_average_pool, Types::floats}};
}

}  // namespace onnx_gpu
