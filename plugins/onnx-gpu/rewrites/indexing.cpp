// Ops that pick, place or rearrange elements.
#include <algorithm>

#include "ops/walk.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

// Counts negative indices from the end.
Term from_start(const Term& indices, const Term& lengths) {
  return select(indices.op("Less", {indices.number(0)}), indices + lengths, indices);
}

// Turns tuples, along the last axis of `indices`, into row-major places in `extents`.
Term flat_places(const Term& indices, const Shape& extents) {
  const Term tuples = from_start(indices.cast(DataType::int64), indices.list(extents));
  return (tuples * indices.list(strides_of(extents))).reduce("ReduceSum", {-1}, false);
}

Terms gather_nd(const Rewrite& node) {
  const Term data = node.at(0);
  const Term indices = node.at(1);
  const Shape& shape = data.shape();
  const std::int64_t batch_axes = node.integer("batch_dims", 0);
  const std::int64_t depth = indices.size(-1);
  require(batch_axes >= 0 && batch_axes < indices.rank() && depth <= data.rank() - batch_axes &&
              std::equal(shape.begin(), shape.begin() + batch_axes, indices.shape().begin()),
          "indices of shape {} don't fit data of shape {}", indices.shape(), shape);
  const Shape indexed(shape.begin() + batch_axes, shape.begin() + batch_axes + depth);
  Term places = flat_places(indices, indexed);
  if (batch_axes > 0) {
    Shape batches(shape.begin(), shape.begin() + batch_axes);
    batches.resize(places.rank(), 1);
    const auto step = static_cast<double>(element_count(indexed));
    places = places + (data.range(element_count(batches)) * step).reshape(batches);
  }
  Shape rows(shape.begin() + batch_axes + depth, shape.end());
  rows.insert(rows.begin(), count_before(shape, batch_axes + depth));
  return {data.reshape(rows).op("Gather", {places})};
}

Terms scatter_nd(const Rewrite& node) {
  const Term data = node.at(0);
  const Shape& shape = data.shape();
  const std::int64_t depth = node.at(1).size(-1);
  require(depth <= data.rank(), "indices of shape {} don't fit data of shape {}",
          node.input(1).shape, shape);
  const Term places = flat_places(node.at(1), {shape.begin(), shape.begin() + depth});
  const Shape updates{places.count(), count_from(shape, depth)};
  return {data.reshape({count_before(shape, depth), updates[1]})
              .op("ScatterElements",
                  {places.reshape({updates[0], 1}).expand(updates), node.at(2).reshape(updates)},
                  node.node.attributes)
              .reshape(shape)};
}

// Writes the new part of a key-value cache.
Terms tensor_scatter(const Rewrite& node) {
  const Term cache = node.at(0);
  const Term update = node.at(1);
  const std::int64_t axis = node.axis(-2);
  Term places = cache.range(update.size(axis)).along(axis, cache.rank());
  if (node.has_input(2)) places = places + node.at(2).along(0, cache.rank());
  if (node.text("mode", "linear") == "circular")
    places = places.op("Mod", {cache.list({cache.size(axis)})});
  return {cache.op("ScatterElements", {places.expand(update.shape()), update}, {{"axis", axis}})};
}

// Hillis and Steele's scan: each round combines the elements that are twice as far apart.
Op cumulative(const char* name, const char* combine, double identity) {
  const auto rewrite = [=](const Rewrite& node) {
    const Shape& shape = node.input().shape;
    require(node.fixed(1).count() == 1, "its axis isn't a single number");
    const std::int64_t axis = resolve_axis(node.fixed(1).integer(0), node.input().rank());
    const std::int64_t direction = node.flag("reverse") ? -1 : 1;
    const auto shifted = [&](const Term& x, std::int64_t by) {
      return x.pad(1, by * direction, -by * direction, identity);
    };
    Term total =
        node.at(0).reshape({count_before(shape, axis), shape[axis], count_from(shape, axis + 1)});
    if (node.flag("exclusive")) total = shifted(total, 1);
    for (std::int64_t apart = 1; apart < shape[axis]; apart *= 2)
      total = total.op(combine, {shifted(total, apart)});
    return Terms{total.reshape(shape)};
  };
  return rewritten(name, rewrite, 2, {"exclusive", "reverse"}, {1});
}

// For each element of a matrix, how far it is above the main diagonal.
Term diagonals_of(const Term& x) { return x.range(x.size(-1)) - x.range(x.size(-2)).unsqueeze(1); }

Terms trilu(const Rewrite& node) {
  const Term x = node.at(0);
  const Term k = node.has_input(1) ? node.at(1).reshape({}) : x.list({0});
  const char* const keeps = node.flag("upper", true) ? "GreaterOrEqual" : "LessOrEqual";
  return {select(diagonals_of(x).op(keeps, {k}), x, x.number(0))};
}

Terms eye_like(const Rewrite& node) {
  const Term x = node.at(0);
  require(x.rank() == 2, "its input isn't a matrix");
  const DataType type = node.has("dtype") ? data_type(node.integer("dtype", 0)) : x.type();
  return {diagonals_of(x).op("Equal", {x.list({node.integer("k", 0)})}).cast(type)};
}

Terms one_hot(const Rewrite& node) {
  require(node.fixed(1).count() == 1 && node.input(2).shape == Shape{2},
          "it takes one depth and two values");
  const std::int64_t depth = node.fixed(1).integer(0);
  const Term values = node.at(2);
  const std::int64_t rank = node.input().rank() + 1;
  const std::int64_t axis = resolve_axis(node.integer("axis", -1), rank);
  Term indices = node.at(0).cast(DataType::int64).unsqueeze(axis);
  if (node.opset >= 11) indices = from_start(indices, values.list({depth}));
  return {select(indices.op("Equal", {values.range(depth).along(axis, rank)}),
                 values.slice(0, 1, 2), values.slice(0, 0, 1))};
}

std::int64_t block_size(const Rewrite& node) {
  const std::int64_t block = node.attribute<std::int64_t>("blocksize");
  require(node.input().rank() == 4 && block > 0 && block < 65'536,
          "blocks of {} don't fit the shape {}", block, node.input().shape);
  return block;
}

Terms depth_to_space(const Rewrite& node) {
  const std::int64_t block = block_size(node);
  const Term x = node.at(0);
  const Shape& s = x.shape();
  const std::int64_t channels = s[1] / (block * block);
  const Term spread =
      node.text("mode", "DCR") == "DCR"
          ? x.reshape({s[0], block, block, channels, s[2], s[3]}).transpose({0, 3, 4, 1, 5, 2})
          : x.reshape({s[0], channels, block, block, s[2], s[3]}).transpose({0, 1, 4, 2, 5, 3});
  return {spread.reshape({s[0], channels, s[2] * block, s[3] * block})};
}

Terms space_to_depth(const Rewrite& node) {
  const std::int64_t block = block_size(node);
  const Shape& s = node.input().shape;
  return {node.at(0)
              .reshape({s[0], s[1], s[2] / block, block, s[3] / block, block})
              .transpose({0, 3, 5, 1, 2, 4})
              .reshape({s[0], s[1] * block * block, s[2] / block, s[3] / block})};
}

Terms size_of_input(const Rewrite& node) {
  return {node.at(0).list({node.input().count()}).reshape({})};
}

}  // namespace

std::vector<Op> indexing_ops() {
  return {rewritten("GatherND", gather_nd, 2, {"batch_dims"}),
          rewritten("ScatterND", scatter_nd, 3, {{"reduction", scatter_reductions()}}),
          rewritten("TensorScatter", tensor_scatter, 3, {"axis", {"mode", {"linear", "circular"}}}),
          cumulative("CumSum", "Add", 0),
          cumulative("CumProd", "Mul", 1),
          rewritten("Trilu", trilu, 2, {"upper"}),
          rewritten("EyeLike", eye_like, 1, {"dtype", "k"}),
          rewritten("OneHot", one_hot, 3, {"axis"}, {1}),
          rewritten("DepthToSpace", depth_to_space, 1, {"blocksize", {"mode", {"DCR", "CRD"}}}),
          rewritten("SpaceToDepth", space_to_depth, 1, {"blocksize"}),
          rewritten("Size", size_of_input)};
}

}  // namespace onnx_gpu
