// Quantized ops. They give the model's numbers, but compute in 32 bits.
#include <algorithm>
#include <map>

#include "ops/walk.hpp"
#include "ops/window.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

constexpr DataType real_type = DataType::float32;

// Rounds, moves by the zero point, and holds the result within the type's range.
Term to_levels(const Term& scaled, const Term& zero_point, DataType type) {
  if (!is_narrow(type)) throw Unsupported("to " + name_of(type));
  const double count = size_of(type) == 1 ? 256 : 65'536;
  const double lowest = is_signed(type) ? -count / 2 : 0;
  return (scaled.op("Round") + zero_point.cast(real_type))
      .op("Clip", {scaled.number(lowest), scaled.number(lowest + count - 1)})
      .cast(type);
}

// The scale or zero point of QuantizeLinear or DequantizeLinear, in a shape that fits the input.
Term spread_parameter(const Rewrite& node, std::size_t i) {
  const Term x = node.at(0);
  const Term parameter = node.at(i);
  if (parameter.count() == 1) return parameter.reshape({});
  const std::int64_t axis = node.axis(1);
  const std::int64_t block = node.integer("block_size", 0);
  if (block == 0) return parameter.along(axis, x.rank());
  const Term blocks = x.range(x.size(axis)) / static_cast<double>(block);
  return parameter.op("Gather", {blocks}, {{"axis", axis}});
}

Terms quantize_linear(const Rewrite& node) {
  const Term scaled = node.at(0).cast(real_type) / spread_parameter(node, 1).cast(real_type);
  if (node.has_input(2)) return {to_levels(scaled, spread_parameter(node, 2), node.input(2).type)};
  const std::int64_t stated = node.integer("output_dtype", 0);
  return {to_levels(scaled, scaled.number(0), stated == 0 ? DataType::uint8 : data_type(stated))};
}

Terms dequantize_linear(const Rewrite& node) {
  Term x = node.at(0).cast(real_type);
  if (node.has_input(2)) x = x - spread_parameter(node, 2).cast(real_type);
  const std::int64_t stated = node.integer("output_dtype", 0);
  return {(x * spread_parameter(node, 1).cast(real_type))
              .cast(stated == 0 ? node.input(1).type : data_type(stated))};
}

Terms dynamic_quantize_linear(const Rewrite& node) {
  const Term x = node.at(0);
  const Term zero = x.number(0);
  const Term least = x.reduce("ReduceMin", all_axes(x.rank()), false).op("Min", {zero});
  const Term span = x.reduce("ReduceMax", all_axes(x.rank()), false).op("Max", {zero}) - least;
  const Term scale = select(span.op("Equal", {zero}), x.number(1), span / 255);
  const Term zero_point = to_levels(least.op("Neg") / scale, zero, DataType::uint8);
  return {to_levels(x / scale, zero_point, DataType::uint8), scale, zero_point};
}

// Input `i` as `type`, less its zero point, which is one number or one for each along `axis`.
Term centered(const Rewrite& node, std::size_t i, std::size_t zero_point, std::int64_t axis,
              DataType type) {
  const Term x = node.at(i).cast(type);
  if (!node.has_input(zero_point)) return x;
  const Term zero = node.at(zero_point).cast(type);
  if (zero.count() == 1) return x - zero.reshape({});
  return x - (zero.rank() == 1 ? zero.along(axis, x.rank()) : zero);
}

Terms matmul_integer(const Rewrite& node) {
  return {centered(node, 0, 2, -2, DataType::int32)
              .op("MatMul", {centered(node, 1, 3, -1, DataType::int32)})};
}

Terms conv_integer(const Rewrite& node) {
  return {centered(node, 0, 2, 1, real_type)
              .op("Conv", {centered(node, 1, 3, 0, real_type)}, node.node.attributes)
              .op("Round")
              .cast(DataType::int32)};
}

// For the QLinear ops, whose every operand is followed by its scale and its zero point.
Term dequantized(const Rewrite& node, std::size_t i, std::int64_t axis) {
  const Term x = centered(node, i, i + 2, axis, real_type);
  const Term scale = node.at(i + 1).cast(real_type);
  if (scale.count() == 1) return x * scale.reshape({});
  return x * (scale.rank() == 1 ? scale.along(axis, x.rank()) : scale);
}

Terms requantized(const Rewrite& node, const Term& x) {
  return {to_levels(x / node.at(6).cast(real_type).reshape({}), node.at(7).reshape({}),
                    node.input(7).type)};
}

Terms qlinear_matmul(const Rewrite& node) {
  return requantized(node, dequantized(node, 0, -2).op("MatMul", {dequantized(node, 3, -1)}));
}

Terms qlinear_conv(const Rewrite& node) {
  Terms others{dequantized(node, 3, 0)};
  if (node.has_input(8)) others.push_back(node.at(8).cast(real_type) * node.at(1) * node.at(4));
  return requantized(node, dequantized(node, 0, 1).op("Conv", others, node.node.attributes));
}

Op rounding(Op op, int levels) {
  op.rounding = levels;
  return op;
}

}  // namespace

std::vector<Op> quantized_ops() {
  return {
      rounding(rewritten("QuantizeLinear", quantize_linear, 3,
                         {"axis", "block_size", "output_dtype", "precision", "saturate"}),
               1),
      rewritten("DequantizeLinear", dequantize_linear, 3, {"axis", "block_size", "output_dtype"}),
      // Its zero point is rounded too, and moves every level.
      rounding(rewritten("DynamicQuantizeLinear", dynamic_quantize_linear), 2),
      rewritten("MatMulInteger", matmul_integer, 4),
      rewritten("ConvInteger", conv_integer, 4, window_attributes({"group"})),
      rounding(rewritten("QLinearMatMul", qlinear_matmul, 8), 1),
      rounding(rewritten("QLinearConv", qlinear_conv, 9, window_attributes({"group"})), 1)};
}

}  // namespace onnx_gpu
