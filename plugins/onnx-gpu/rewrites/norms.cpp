// Reductions, pools and normalizations that are built on the plain ones.
#include <algorithm>
#include <limits>

#include "ops/walk.hpp"
#include "ops/window.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

// Sums of squares leave the range of a float16 long before their results do.
Term widened(const Term& x) {
  return x.type() == DataType::float16 ? x.cast(DataType::float32) : x;
}

Term power_of(const Term& x, double exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return x * x;
  return exponent == 0.5 ? x.op("Sqrt") : x.op("Pow", {x.number(exponent)});
}

// |x| to the power of p.
Term size_to(const Term& x, double p) { return power_of(p == 2 ? x : x.op("Abs"), p); }

Term lp_norm(const Term& x, double p, const Shape& axes, bool keeps) {
  const Term sum = size_to(widened(x), p).reduce("ReduceSum", axes, keeps);
  return p == 1 || is_real(x.type()) ? power_of(sum, 1 / p)
                                     : power_of(sum.cast(DataType::float32), 1 / p);
}

Term log_sum_exp(const Term& source, const Shape& axes, bool keeps) {
  const Term x = source.cast(DataType::float32);
  // The greatest is taken out first, or the exponentials would overflow. It is held finite, as
  // infinity less itself is NaN.
  constexpr double largest = std::numeric_limits<float>::max();
  const Term greatest =
      x.reduce("ReduceMax", axes).op("Clip", {x.number(-largest), x.number(largest)});
  const Term sum = (x - greatest).op("Exp").reduce("ReduceSum", axes, keeps);
  return sum.op("Log") + greatest.reshape(sum.shape());
}

Op derived_reduction(const char* name, Term (*reduce)(const Term&, const Shape& axes, bool keeps)) {
  const auto rewrite = [reduce](const Rewrite& node) {
    const Term x = node.at(0);
    return Terms{reduce(x, reduced_axes(node), node.flag("keepdims", true)).cast(x.type())};
  };
  return rewritten(name, rewrite, 2, {"axes", "keepdims", "noop_with_empty_axes"}, {1});
}

double order_of(const Rewrite& node) {
  const std::int64_t p = node.integer("p", 2);
  require(p > 0, "its p is {}", p);
  return static_cast<double>(p);
}

Terms global_lp_pool(const Rewrite& node) {
  const Term x = node.at(0);
  return {lp_norm(x, order_of(node), spatial_axes(x.rank()), true).cast(x.type())};
}

Terms lp_pool(const Rewrite& node) {
  if (node.flag("ceil_mode")) throw Unsupported("with ceil_mode=1");
  const Term x = node.at(0);
  const double p = order_of(node);
  Attributes window = node.node.attributes;
  window.erase("p");
  window["count_include_pad"] = 1;
  const auto taps = static_cast<double>(element_count(node.attribute<Shape>("kernel_shape")));
  return {
      power_of(size_to(widened(x), p).op("AveragePool", {}, window) * taps, 1 / p).cast(x.type())};
}

Terms lp_normalization(const Rewrite& node) {
  const Term x = node.at(0);
  const Term norm = lp_norm(x, order_of(node), {node.axis(-1)}, true).cast(x.type());
  return {x / select(norm.op("Equal", {x.number(0)}), x.number(1), norm)};
}

Terms mean_variance_normalization(const Rewrite& node) {
  const Term x = widened(node.at(0));
  const Shape axes = node.integers("axes", {0, 2, 3});
  const Term centered = x - x.reduce("ReduceMean", axes);
  const Term deviation = (centered * centered).reduce("ReduceMean", axes).op("Sqrt");
  return {(centered / (deviation + 1e-9)).cast(node.input().type)};
}

// The input, with a mean of 0 and a variance of 1 in each group of each image's channels.
Term standardized(const Rewrite& node, std::int64_t groups) {
  const Term x = node.at(0);
  require(groups > 0 && x.size(1) % groups == 0, "{} channels don't make {} groups", x.size(1),
          groups);
  const Term rows = x.reshape({x.size(0), groups, count_from(x.shape(), 1) / groups});
  return rows.op("LayerNormalization", {x.number(1)}, {{"epsilon", node.real("epsilon", 1e-5F)}});
}

Terms scaled_by_channel(const Rewrite& node, const Term& x) {
  return {((x * node.at(1).along(1, x.rank())) + node.at(2).along(1, x.rank()))
              .reshape(node.input().shape)};
}

Terms instance_normalization(const Rewrite& node) {
  return scaled_by_channel(node, standardized(node, node.at(0).size(1)));
}

Terms group_normalization(const Rewrite& node) {
  const Term rows = standardized(node, node.attribute<std::int64_t>("num_groups"));
  // Before opset 21, it had one scale for each group.
  return scaled_by_channel(node, node.opset < 21 ? rows : rows.reshape(node.input().shape));
}

Terms local_response_normalization(const Rewrite& node) {
  const Term x = widened(node.at(0));
  const std::int64_t size = node.attribute<std::int64_t>("size");
  require(size > 0, "its size is {}", size);
  const Attributes window{{"kernel_shape", Shape{size, 1}},
                          {"pads", Shape{(size - 1) / 2, 0, size / 2, 0}},
                          {"count_include_pad", 1}};
  const Term mean = (x * x)
                        .reshape({x.size(0), 1, x.size(1), count_from(x.shape(), 2)})
                        .op("AveragePool", {}, window)
                        .reshape(x.shape());
  const Term base = (mean * node.real("alpha", 1e-4F)) + node.real("bias", 1);
  return {(x / power_of(base, node.real("beta", 0.75F))).cast(node.input().type)};
}

// For the kin of Softmax. Before opset 13 they took all the axes from theirs on as one.
Op over_rows(const char* name, Term (*of)(const Term&, std::int64_t axis)) {
  const auto rewrite = [of](const Rewrite& node) {
    const Term x = node.at(0);
    if (node.opset >= 13) return Terms{of(x, node.axis(-1))};
    const std::int64_t axis = node.axis(1);
    const Term rows = x.reshape({count_before(x.shape(), axis), count_from(x.shape(), axis)});
    return Terms{of(rows, 1).reshape(x.shape())};
  };
  return rewritten(name, rewrite, 1, {"axis"});
}

Term log_softmax(const Term& x, std::int64_t axis) {
  const Term shifted = widened(x - x.reduce("ReduceMax", {axis}));
  return (shifted - shifted.op("Exp").reduce("ReduceSum", {axis}).op("Log")).cast(x.type());
}

Term hardmax(const Term& x, std::int64_t axis) {
  const Term places = x.range(x.size(axis)).along(axis, x.rank());
  return x.op("ArgMax", {}, {{"axis", axis}}).op("Equal", {places}).cast(x.type());
}

}  // namespace

std::vector<Op> norm_ops() {
  return {derived_reduction("ReduceL1", [](const Term& x, const Shape& axes,
                                           bool keeps) { return lp_norm(x, 1, axes, keeps); }),
          derived_reduction("ReduceL2", [](const Term& x, const Shape& axes,
                                           bool keeps) { return lp_norm(x, 2, axes, keeps); }),
          derived_reduction("ReduceSumSquare",
                            [](const Term& x, const Shape& axes, bool keeps) {
                              return (x * x).reduce("ReduceSum", axes, keeps);
                            }),
          derived_reduction(
              "ReduceLogSum",
              [](const Term& x, const Shape& axes, bool keeps) {
                return x.cast(DataType::float32).reduce("ReduceSum", axes, keeps).op("Log");
              }),
          derived_reduction("ReduceLogSumExp", log_sum_exp),
          rewritten("GlobalLpPool", global_lp_pool, 1, {"p"}),
          rewritten("LpPool", lp_pool, 1, window_attributes({"ceil_mode", "p"})),
          rewritten("LpNormalization", lp_normalization, 1, {"axis", "p"}),
          rewritten("MeanVarianceNormalization", mean_variance_normalization, 1, {"axes"}),
          rewritten("InstanceNormalization", instance_normalization, 3, {"epsilon"}),
          rewritten("GroupNormalization", group_normalization, 3,
                    {"epsilon", "num_groups", {"stash_type", {"1"}}}),
          rewritten("LRN", local_response_normalization, 1, {"alpha", "beta", "bias", "size"}),
          over_rows("LogSoftmax", log_softmax),
          over_rows("Hardmax", hardmax)};
}

}  // namespace onnx_gpu
