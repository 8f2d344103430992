#include "ops/op.hpp"

#include <map>

namespace onnx_gpu {

const Op* find_op(const std::string& name) {
  static const auto ops = [] {
    std::map<std::string, Op> all;
    for (const auto family :
         {activation_ops, arithmetic_ops,  constant_ops,  conv_ops,     function_ops,
          gather_ops,     grid_sample_ops, matmul_ops,    movement_ops, normalization_ops,
          pad_ops,        pool_ops,        reduce_ops,    resize_ops,   scatter_ops,
          selection_ops,  view_ops,        attention_ops, einsum_ops,   formula_ops,
          indexing_ops,   norm_ops,        quantized_ops, recurrent_ops}) {
      for (const Op& op : family()) all.emplace(op.name, op);
    }
    // The analysis puts a branch in its place.
    all["If"] = {.name = "If", .attributes = {"else_branch", "then_branch"}, .fixed_inputs = {0}};
    return all;
  }();
  const auto found = ops.find(name);
  return found == ops.end() ? nullptr : &found->second;
}

}  // namespace onnx_gpu
