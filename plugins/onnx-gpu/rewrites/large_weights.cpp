#include "rewrites/large_weights.hpp"

namespace onnx_gpu {

std::optional<Term> split_large_weights(const Rewrite& node, BindingLimit limit) {
  const std::string& op = node.node.op;
  const bool gathers = op == "Gather" && node.integer("axis", 0) == 0;
  if (!gathers && op != "MatMul" && op != "Gemm") return std::nullopt;
  const Term weights = node.at(gathers ? 0 : 1);
  if (!weights.value().constant || weights.rank() != 2) return std::nullopt;

  const auto most = static_cast<std::int64_t>(limit.bytes / limit.bytes_of({weights.type(), {}}));
  const std::int64_t axis = node.flag("transB") ? 0 : 1;
  const std::int64_t columns = weights.size(axis);
  if (weights.count() <= most || weights.size(1 - axis) > most) return std::nullopt;
  const std::int64_t width = divide_up(columns, divide_up(columns, most / weights.size(1 - axis)));
  Terms parts;
  for (std::int64_t first = 0; first < columns; first += width) {
    const Term part = weights.slice(axis, first, first + width);
    Terms others{gathers ? node.at(1) : part};
    if (node.has_input(2)) {
      const Term bias = node.at(2);
      const bool is_shared = bias.rank() == 0 || bias.size(-1) == 1;
      others.push_back(is_shared ? bias : bias.slice(-1, first, first + width));
    }
    parts.push_back((gathers ? part : node.at(0)).op(op, others, node.node.attributes));
  }
  return join(parts, -1);
}

}  // namespace onnx_gpu
