#include "plan/pool.hpp"

#include <algorithm>

namespace onnx_gpu {
namespace {

// The blocks in use at each moment: the upload, each dispatch, and the download.
std::vector<std::vector<std::size_t>> find_uses(const Plan& plan) {
  std::vector<std::vector<std::size_t>> moments(1);
  const auto use = [&](const Region& region) {
    if (region.size > 0) moments.back().push_back(region.block);
  };
  for (const Placement& input : plan.inputs) use(input.region);
  for (const Task& task : plan.tasks) {
    for (const Dispatch& dispatch : task.dispatches) {
      moments.emplace_back();
      const auto& [writes, reads, addressed, arguments] = dispatch.operands;
      for (const auto* regions : {&writes, &reads, &addressed})
        std::ranges::for_each(*regions, use);
    }
  }
  moments.emplace_back();
  for (const Placement& output : plan.outputs) use(output.region);
  return moments;
}

using FreeBuffers = std::multimap<std::size_t, std::size_t>;  // by size

std::size_t take_buffer(const Block& block, FreeBuffers& free, Pool& pool) {
  if (block.is_weights || free.empty()) {
    if (!block.is_weights) ++pool.misses;
    pool.sizes.push_back(block.size);
    return pool.sizes.size() - 1;
  }
  // The smallest that fits. If none does the largest grows, as nothing is allocated yet.
  auto best = free.lower_bound(block.size);
  if (best == free.end()) --best;
  const std::size_t buffer = free.extract(best).mapped();
  pool.sizes[buffer] = std::max(pool.sizes[buffer], block.size);
  ++pool.hits;
  return buffer;
}

}  // namespace

Pool assign_buffers(const Plan& plan, bool reuse) {
  const auto moments = find_uses(plan);
  std::vector<int> uses_left(plan.blocks.size());
  for (const auto& blocks : moments) {
    for (const std::size_t block : blocks) ++uses_left[block];
  }
  Pool pool;
  FreeBuffers free;
  for (const auto& blocks : moments) {
    for (const std::size_t block : blocks) {
      if (pool.buffer_of.contains(block)) continue;
      pool.buffer_of[block] = take_buffer(plan.blocks[block], free, pool);
    }
    for (const std::size_t block : blocks) {
      if (--uses_left[block] > 0 || !reuse || plan.blocks[block].is_weights) continue;
      const std::size_t buffer = pool.buffer_of[block];
      free.emplace(pool.sizes[buffer], buffer);
    }
  }
  return pool;
}

}  // namespace onnx_gpu
