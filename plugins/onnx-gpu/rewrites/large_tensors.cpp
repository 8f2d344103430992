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
  static const std::set<std::string> by_image{"BatchNormalization", "Conv", "ConvTranspose"};
  static const std::set<std::string> by_channel{"AveragePool", "GlobalAveragePool", "GlobalMaxPool",
                                                "MaxPool"};
  static const std::set<std::string> by_row{"Concat", "LayerNormalization", "RMSNormalization",
                                            "Softmax"};
  const std::string& op = node.node.op;
  if (is_elementwise(op) || (by_row.contains(op) && axis < operation.axis)) return any_number;
  if (op == "BatchNormalization" && axis == 1) return any_number;
  if (by_image.contains(op)) return axis == 0 ? 1 : 0;
  if (by_channel.contains(op)) return axis <= 1 ? 1 : 0;
  if (op == "Transpose" && node.has("perm")) {
    const auto& order = node.attribute<Shape>("perm");
    return std::equal(order.begin(), order.begin() + axis + 1, all_axes(axis + 1).begin()) ? 1 : 0;
  }
  if (op != "MatMul" || node.input(0).rank() < 2 || node.input(1).rank() < 2) return 0;
  return std::min<std::int64_t>(2, operation.results[0].rank() - 1 - axis);
}

}  // namespace

std::optional<Term> TensorSplitter::split(const Rewrite& node, const Operation& operation) {
  const TensorType& result = operation.results[0];
  if ((node.node.op == "Conv" || node.node.op == "ConvTranspose") && result.shape[0] == 1)
    return split_channels(node, result);
  const auto outermost =
      std::ranges::find_if(result.shape, [](std::int64_t size) { return size > 1; });
  if (outermost == result.shape.end() || node.node.outputs.size() > 1) return std::nullopt;
  const std::int64_t axis = outermost - result.shape.begin();
  const std::int64_t length = *outermost;
  const std::size_t along = inputs_along(node, operation, axis);
  const auto axis_in = [&](std::size_t i) -> std::int64_t {
    if (node.node.op == "BatchNormalization" && i > 0 && axis == 1) return 0;
    const std::int64_t own =
        i < along && node.has_input(i) ? axis + node.input(i).rank() - result.rank() : -1;
    return own >= 0 && node.input(i).shape[own] == length ? own : -1;
  };
  std::size_t largest = limit_.bytes_of(result);
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (axis_in(i) >= 0) largest = std::max(largest, limit_.bytes_of(node.input(i)));
  }
  const auto step = step_for(largest, length);
  if (along == 0 || !step) return std::nullopt;

  Terms parts;
  for (std::int64_t first = 0; first < length; first += *step) {
    std::vector<const Value*> inputs = node.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (axis_in(i) >= 0) inputs[i] = piece_of(node.at(i), axis_in(i), first, first + *step);
    }
    parts.emplace_back(node.rewriter,
                       *node.rewriter.node(node.node.op, inputs, node.node.attributes));
  }
  return join_pieces(parts, axis);
}

// A convolution of one image. It is split by its groups, or else by its result's channels, or else
// it is the sum of those of its source's channels.
std::optional<Term> TensorSplitter::split_channels(const Rewrite& node, const TensorType& result) {
  const Term source = node.at(0);
  const Term weights = node.at(1);
  const std::int64_t groups = node.integer("group", 1);
  const std::int64_t result_axis = node.node.op == "Conv" ? 0 : 1;  // of the weights
  // `first` and `end` are of the bias.
  const auto convolve = [&](const Value* image, const Term& filters, std::int64_t first,
                            std::int64_t end, std::int64_t own_groups) {
    Terms others{filters};
    if (node.has_input(2) && first < end) others.push_back(node.at(2).slice(0, first, end));
    Attributes attributes = node.node.attributes;
    attributes["group"] = own_groups;
    return Term(node.rewriter, *image).op(node.node.op, others, attributes);
  };
  const std::size_t source_bytes = limit_.bytes_of(source.value());
  Terms parts;
  if (groups > 1) {
    const auto step = step_for(std::max(source_bytes, limit_.bytes_of(result)), groups);
    if (!step) return std::nullopt;
    const std::int64_t reads = source.size(1) / groups;
    const std::int64_t writes = result.shape[1] / groups;
    const std::int64_t rows = weights.size(0) / groups;
    for (std::int64_t first = 0; first < groups; first += *step) {
      const std::int64_t end = std::min(groups, first + *step);
      parts.push_back(convolve(piece_of(source, 1, first * reads, end * reads),
                               weights.slice(0, first * rows, end * rows), first * writes,
                               end * writes, end - first));
    }
    return join_pieces(parts, 1);
  }
  if (const auto step = step_for(limit_.bytes_of(result), result.shape[1])) {
    for (std::int64_t first = 0; first < result.shape[1]; first += *step) {
      parts.push_back(convolve(&source.value(), weights.slice(result_axis, first, first + *step),
                               first, first + *step, 1));
    }
    return join_pieces(parts, 1);
  }
  const auto step = step_for(source_bytes, source.size(1));
  std::optional<Term> sum;
  for (std::int64_t first = 0; step && first < source.size(1); first += *step) {
    const Term part = convolve(piece_of(source, 1, first, first + *step),
                               weights.slice(1 - result_axis, first, first + *step), 0,
                               sum ? 0 : result.shape[1], 1);
    sum = sum ? part + *sum : part;
  }
  return sum;
}

// A power of two, so that neighbouring layers mostly agree on it.
std::optional<std::int64_t> TensorSplitter::step_for(std::size_t bytes, std::int64_t length) const {
  constexpr std::size_t most_pieces = 64;
  if (bytes <= limit_.bytes || bytes / limit_.bytes > most_pieces || length == 1)
    return std::nullopt;
  return static_cast<std::int64_t>(
      std::bit_floor(std::max<std::size_t>(limit_.bytes / (bytes / length), 1)));
}

Term TensorSplitter::join_pieces(const Terms& parts, std::int64_t axis) {
  const Term whole = join(parts, axis);
  std::int64_t first = 0;
  for (const Term& part : parts) {
    pieces_[{&whole.value(), axis, first, first + part.size(axis)}] = &part.value();
    first += part.size(axis);
  }
  return whole;
}

const Value* TensorSplitter::piece_of(const Term& whole, std::int64_t axis, std::int64_t first,
                                      std::int64_t end) {
  const Value*& piece = pieces_[{&whole.value(), axis, first, std::min(end, whole.size(axis))}];
  if (piece == nullptr) piece = &whole.slice(axis, first, end).value();
  return piece;
}

}  // namespace onnx_gpu
