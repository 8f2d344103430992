#include "ops/op.hpp"

#include <map>

namespace onnx_gpu {

const Op* find_op(const std::string& name) {
  static const auto ops = [] {
    std::map<std::string, Op> all;
    for (const auto family : {activation_ops, arithmetic_ops, constant_ops, conv_ops, gather_ops,
                              matmul_ops, movement_ops, normalization_ops, pad_ops, pool_ops,
                              reduce_ops, resize_ops, selection_ops, view_ops}) {
      for (const Op& op : family()) all.emplace(op.name, op);
    }
    return all;
  }();
  const auto found = ops.find(name);
  return found == ops.end() ? nullptr : &found->second;
}

}  // namespace onnx_gpu
