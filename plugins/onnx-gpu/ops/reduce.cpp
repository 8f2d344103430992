// Sums, means, products and extremes over axes.
#include <algorithm>
#include <array>
#include <limits>

#include "ops/combine.hpp"
#include "ops/op.hpp"
#include "ops/view.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

// With the shader's numbers.
enum class Kind : std::uint8_t { sum, mean, product, max, min };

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
                                 is_last, kind, x.type == DataType::boolean, divisor)},
                          {{result}, {source}}, count);
    source = result;
  }
}

template <class Number>
Number identity_of(Kind kind, DataType type) {
  using Limits = std::numeric_limits<Number>;
  if (kind < Kind::max || type == DataType::boolean)
    return kind == Kind::product || kind == Kind::min ? 1 : 0;
  if (Limits::has_infinity) return kind == Kind::max ? -Limits::infinity() : Limits::infinity();
  return kind == Kind::max ? Limits::lowest() : Limits::max();
}

template <class Number>
Tensor fold_reduction(const Tensor& x, Kind kind, const Shape& kept, const Shape& shape,
                      Number (Tensor::*read)(std::int64_t) const) {
  using enum Combine;
  const Combine how = std::array{add, add, mul, max, min}.at(static_cast<std::size_t>(kind));
  Tensor result({x.type, shape});
  std::vector<Number> totals(result.count(), identity_of<Number>(kind, x.type));
  const Walk walk{x.shape, {{broadcast_strides(kept, x.shape)}}};
  for (std::int64_t i = 0, end = x.count(); i < end; ++i) {
    Number& total = totals[walk.offset(0, i)];
    total = combine(how, total, (x.*read)(i));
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
    return reduce_over(&call.input(), kind, reduced_axes(call), call.flag("keepdims", true));
  };
  return {name, analyze, types, 2, {"axes", "keepdims", "noop_with_empty_axes"}, {1}};
}

Op global_pool(const char* name, Kind kind) {
  const auto analyze = [kind](const Call& call) {
    return reduce_over(&call.input(), kind, spatial_axes(call.input().rank()), true);
  };
  return {name, analyze, Types::floats};
}

}  // namespace

std::vector<Op> reduce_ops() {
  return {reduction("ReduceSum", Kind::sum, Types::numbers),
          reduction("ReduceMean", Kind::mean, Types::numbers),
          reduction("ReduceMax", Kind::max, Types::all),
          reduction("ReduceMin", Kind::min, Types::all),
          reduction("ReduceProd", Kind::product, Types::numbers),
          global_pool("GlobalAveragePool", Kind::mean),
          global_pool("GlobalMaxPool", Kind::max)};
}

}  // namespace onnx_gpu
