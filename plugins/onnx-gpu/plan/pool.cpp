#include "plan/pool.hpp"

#include <algorithm>

namespace onnx_gpu {
namespace {

// The upload, a dispatch, or the download.
struct Moment {
  std::vector<std::size_t> blocks;
  bool waits = true;  // whether its data call for a barrier before it
};

std::vector<Moment> find_moments(const Plan& plan) {
  std::vector<Moment> moments(1);
  std::vector<Region> written;  // since the last barrier
  const auto use = [&](const Region& region) {
    if (region.size == 0) return;
    const auto overlaps = [&](const Region& other) {
      return other.block == region.block && other.offset < region.offset + region.size &&
             region.offset < other.offset + other.size;
    };
    moments.back().blocks.push_back(region.block);
    if (std::ranges::any_of(written, overlaps)) moments.back().waits = true;
  };
  for (const Placement& input : plan.inputs) use(input.region);
  for (const Placement& input : plan.inputs) written.push_back(input.region);
  for (const Task& task : plan.tasks) {
    for (const Dispatch& dispatch : task.dispatches) {
      moments.push_back({.waits = false});
      const auto& [writes, reads, addressed, arguments] = dispatch.operands;
      for (const auto* regions : {&writes, &reads, &addressed})
        std::ranges::for_each(*regions, use);
      if (moments.back().waits) written.clear();
      written.insert(written.end(), writes.begin(), writes.end());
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
  const auto moments = find_moments(plan);
  std::vector<int> uses_left(plan.blocks.size());
  for (const auto& [blocks, waits] : moments) {
    for (const std::size_t block : blocks) ++uses_left[block];
  }
  Pool pool;
  FreeBuffers free;
  FreeBuffers draining;  // which dispatches since the last barrier may still be using
  for (const auto& [blocks, waits] : moments) {
    if (waits) free.merge(draining);
    for (const std::size_t block : blocks) {
      if (pool.buffer_of.contains(block)) continue;
      pool.buffer_of[block] = take_buffer(plan.blocks[block], free, pool);
    }
    for (const std::size_t block : blocks) {
      if (--uses_left[block] > 0 || !reuse || plan.blocks[block].is_weights) continue;
      const std::size_t buffer = pool.buffer_of[block];
      draining.emplace(pool.sizes[buffer], buffer);
    }
  }
  return pool;
}

}  // namespace onnx_gpu
