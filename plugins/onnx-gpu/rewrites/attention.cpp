// Attention and RotaryEmbedding.
#include <cmath>
#include <limits>
#include <optional>

#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

constexpr double masked = -std::numeric_limits<double>::infinity();

// As [batch, head, position, feature], from that or from [batch, position, all features].
Term by_heads(const Term& x, const Rewrite& node, const char* count) {
  if (x.rank() == 4) return x;
  const std::int64_t heads = node.attribute<std::int64_t>(count);
  require(x.rank() == 3 && heads > 0, "the shape {} doesn't have {} heads", x.shape(), heads);
  return x.reshape({x.size(0), x.size(1), heads, x.size(2) / heads}).transpose({0, 2, 1, 3});
}

// The inverse, if the node's input had three axes.
Term as_input_was(const Term& x, const Rewrite& node) {
  if (node.input().rank() == 4) return x;
  return x.transpose({0, 2, 1, 3}).reshape({x.size(0), x.size(2), x.size(1) * x.size(3)});
}

// Where several heads of `a` share one of `b`, they are only more rows of its product.
Term grouped_product(const Term& a, const Term& b) {
  require(b.size(1) > 0 && a.size(1) % b.size(1) == 0, "{} heads can't share {}", a.size(1),
          b.size(1));
  return a.reshape({a.size(0), b.size(1), a.size(1) / b.size(1) * a.size(2), a.size(3)})
      .op("MatMul", {b})
      .reshape({a.size(0), a.size(1), a.size(2), b.size(3)});
}

// The scores with every mask added.
Term with_masks(const Rewrite& node, const Term& scores) {
  const std::int64_t keys = scores.size(3);
  std::optional<Term> total;
  const auto add = [&](const Term& mask) {
    const Term bias = mask.type() == DataType::boolean
                          ? select(mask, scores.number(0), scores.number(masked))
                          : mask.cast(scores.type());
    const Term whole = bias.pad(-1, 0, keys - bias.size(-1), masked);
    total = total ? *total + whole : whole;
  };
  if (node.has_input(3)) add(node.at(3));
  if (node.flag("is_causal")) {
    const auto past = static_cast<double>(node.has_input(4) ? node.at(4).size(2) : 0);
    add(scores.range(keys).op("LessOrEqual", {scores.range(scores.size(2)).unsqueeze(1) + past}));
  }
  if (node.has_input(6)) add(scores.range(keys).op("Less", {node.at(6).along(0, 4)}));
  return total ? scores + *total : scores;
}

Terms attention(const Rewrite& node) {
  const Term queries = by_heads(node.at(0), node, "q_num_heads");
  const auto after_past = [&](std::size_t i, std::size_t past) {
    const Term present = by_heads(node.at(i), node, "kv_num_heads");
    return node.has_input(past) ? join({node.at(past), present}, 2) : present;
  };
  const Term keys = after_past(1, 4);
  const Term values = after_past(2, 5);
  const double scale = node.real("scale", 1 / std::sqrt(static_cast<float>(queries.size(3))));
  const double cap = node.real("softcap", 0);

  // In the order of `qk_matmul_output_mode`.
  Terms stages{grouped_product(queries * scale, keys.transpose({0, 1, 3, 2}))};
  stages.push_back(with_masks(node, stages[0]));
  stages.push_back(cap > 0 ? (stages[1] / cap).op("Tanh") * cap : stages[1]);
  stages.push_back(stages[2].op("Softmax"));
  return {as_input_was(grouped_product(stages[3].cast(values.type()), values), node)
              .cast(queries.type()),
          keys, values, stages.at(node.integer("qk_matmul_output_mode", 0))};
}

Terms rotary_embedding(const Rewrite& node) {
  const Term x = by_heads(node.at(0), node, "num_heads");
  const std::int64_t stated = node.integer("rotary_embedding_dim", 0);
  const std::int64_t turned = stated == 0 ? x.size(3) : stated;
  require(turned > 0 && turned % 2 == 0 && turned <= x.size(3), "it can't turn {} of {} features",
          turned, x.size(3));
  const auto by_position = [&](std::size_t cache) {
    return (node.has_input(3) ? node.at(cache).op("Gather", {node.at(3)}) : node.at(cache))
        .unsqueeze(1);
  };
  const Term cosine = by_position(1);
  const Term sine = by_position(2);
  const bool alternates = node.flag("interleaved");
  const Term a = alternates ? x.slice(3, 0, turned, 2) : x.slice(3, 0, turned / 2);
  const Term b = alternates ? x.slice(3, 1, turned, 2) : x.slice(3, turned / 2, turned);
  const Term real = (a * cosine) - (b * sine);
  const Term imaginary = (a * sine) + (b * cosine);
  Terms parts{real, imaginary};
  if (alternates) {
    parts = {join({real.unsqueeze(4), imaginary.unsqueeze(4)}, 4)
                 .reshape({x.size(0), x.size(1), x.size(2), turned})};
  }
  if (turned < x.size(3)) parts.push_back(x.slice(3, turned, x.size(3)));
  return {as_input_was(join(parts, 3), node)};
}

}  // namespace

std::vector<Op> attention_ops() {
  // Softmax computes in float32, whatever precision is asked for.
  return {rewritten("Attention", attention, 7,
                    {"is_causal",
                     "kv_num_heads",
                     "q_num_heads",
                     {"qk_matmul_output_mode", {"0", "1", "2", "3"}},
                     "scale",
                     "softcap",
                     "softmax_precision"}),
          rewritten("RotaryEmbedding", rotary_embedding, 4,
                    {"interleaved", "num_heads", "rotary_embedding_dim"})};
}

}  // namespace onnx_gpu
