#include "rewrites/large_tensors.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace onnx_gpu {
namespace {

bool is_elementwise(const std::string& op) {
  static const auto names = [] {
    std::set<std::string> all;
    for (const auto family : {activation_ops, arithmetic_ops, function_ops}) {
      for (const Op& one : family()) all.insert(one.name);
    }
    return all;
  }();
  return names.contains(op);
}

// How many of the node's first inputs run along `axis` of its result, as far as they aren't
// broadcast. It is 0 if a piece of the result needs more than a piece of each.
std::size_t inputs_along(const Rewrite& node, const Operation& operation, std::int64_t axis) {
  static const std::set<std::string> by_image{
      "AveragePool",       "BatchNormalization", "Conv",   "ConvTranspose",
      "GlobalAveragePool", "GlobalMaxPool",      "MaxPool"};
  static const std::set<std::string> by_row{"Concat", "LayerNormalization", "RMSNormalization",
                                            "Softmax"};
  const std::string& op = node.node.op;
  if (is_elementwise(op) || (by_row.contains(op) && axis < operation.axis)) return any_number;
  if (by_image.contains(op)) return axis == 0 ? 1 : 0;
  if (op == "Transpose" && node.has("perm")) {
    const auto& order = node.attribute<Shape>("perm");
    return std::equal(order.begin(), order.begin() + axis + 1, all_axes(axis + 1).begin()) ? 1 : 0;
  }
  if (op != "MatMul" || node.input(0).rank() < 2 || node.input(1).rank() < 2) return 0;
  return std::min<std::int64_t>(2, operation.results[0].rank() - 1 - axis);
}

std::size_t device_bytes(const TensorType& kind) {
  return kind.count() * std::max<std::size_t>(size_of(kind.type), 4);
}

}  // namespace

std::optional<Term> TensorSplitter::split(const Rewrite& node, const Operation& operation) {
  constexpr std::size_t most_pieces = 64;
  const TensorType& result = operation.results[0];
  const auto outermost =
      std::ranges::find_if(result.shape, [](std::int64_t size) { return size > 1; });
  if (outermost == result.shape.end() || node.node.outputs.size() > 1) return std::nullopt;
  const std::int64_t axis = outermost - result.shape.begin();
  const std::int64_t length = *outermost;
  const std::size_t along = inputs_along(node, operation, axis);
  const auto axis_in = [&](std::size_t i) -> std::int64_t {
    const std::int64_t own =
        i < along && node.has_input(i) ? axis + node.input(i).rank() - result.rank() : -1;
    return own >= 0 && node.input(i).shape[own] == length ? own : -1;
  };
  std::size_t largest = device_bytes(result);
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (axis_in(i) >= 0) largest = std::max(largest, device_bytes(node.input(i)));
  }
  if (along == 0 || largest <= limit_ || largest / limit_ > most_pieces) return std::nullopt;

  // A power of two, so that neighbouring layers mostly agree on it.
  const auto step = static_cast<std::int64_t>(
      std::bit_floor(std::max<std::size_t>(limit_ / (largest / length), 1)));
  Terms parts;
  for (std::int64_t first = 0; first < length; first += step) {
    std::vector<const Value*> inputs = node.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (axis_in(i) >= 0) inputs[i] = piece_of(node.at(i), axis_in(i), first, first + step);
    }
    parts.emplace_back(node.rewriter,
                       *node.rewriter.node(node.node.op, inputs, node.node.attributes));
  }
  const Term whole = join(parts, axis);
  for (std::int64_t i = 0; i < std::ssize(parts); ++i)
    pieces_[{&whole.value(), axis, i * step, (i + 1) * step}] = &parts[i].value();
  return whole;
}

const Value* TensorSplitter::piece_of(const Term& whole, std::int64_t axis, std::int64_t first,
                                      std::int64_t end) {
  const Value*& piece = pieces_[{&whole.value(), axis, first, end}];
  if (piece == nullptr) piece = &whole.slice(axis, first, end).value();
  return piece;
}

}  // namespace onnx_gpu
