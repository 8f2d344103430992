// Finding an attention that was exported as plain ops.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/program.hpp"

namespace onnx_gpu {

// The nodes that read each value. Null stands for a reader outside the graph.
using Readers = std::map<const Value*, std::vector<const Instruction*>>;

// What follows the MatMul of queries and keys.
struct FusedAttention {
  std::vector<const Instruction*> nodes;
  double scale = 1;
  const Value* mask = nullptr;
  bool zeroes_nans = false;  // as PyTorch does for a query whose every key is masked
  const Value* values = nullptr;
};

// Nothing unless `scores` leads through a Softmax to another MatMul, and nothing else needs what
// lies between.
std::optional<FusedAttention> find_attention(const Instruction& scores, const Readers& readers);

}  // namespace onnx_gpu
