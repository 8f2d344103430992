#include "plan/blocks.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>

namespace onnx_gpu {

bool Blocks::can_start_at(std::size_t offset) const {
  constexpr std::size_t quad = 16;
  return offset % std::max(quad, device_.binding_alignment) == 0;
}

void Blocks::require_within(std::size_t size, std::size_t limit) const {
  if (size <= limit) return;
  throw harness::Error(
      fmt::format("a tensor of {} is too large for {}, whose limit is {}; use smaller `shapes`, "
                  "`precision: fp16` or `backend: onnxruntime`",
                  bytes_text(size), device_.name, bytes_text(limit)));
}

Region Blocks::allocate(std::size_t size) {
  require_within(size, largest_block);
  blocks_.push_back({.size = size});
  return {blocks_.size() - 1, 0, size};
}

Region Blocks::hold(std::vector<std::byte> weights) {
  const Region region = allocate(weights.size());
  blocks_.back().is_weights = true;
  blocks_.back().weights = std::move(weights);
  return region;
}

Region Blocks::resolve(Region region) const {
  for (auto to = moved_.find(region.block); to != moved_.end(); to = moved_.find(region.block)) {
    region = {to->second.block, to->second.offset + region.offset, region.size};
  }
  return region;
}

std::vector<bool> Blocks::join(const std::vector<Region>& parts, Region whole) {
  std::vector<bool> in_place(parts.size());
  std::size_t offset = whole.offset;
  for (std::size_t first = 0; first < parts.size(); offset += parts[first++].size) {
    const std::size_t block = resolve(parts[first]).block;
    if (block == whole.block || blocks_[block].is_weights || !can_start_at(offset)) continue;
    std::size_t covered = 0;
    std::size_t end = first;
    for (; end < parts.size(); covered += parts[end++].size) {
      const Region part = resolve(parts[end]);
      if (part.block != block || part.offset != covered) break;
    }
    if (covered == 0 || covered != blocks_[block].size) continue;
    moved_[block] = {whole.block, offset, covered};
    for (std::size_t part = first; part < end; ++part) in_place[part] = true;
  }
  return in_place;
}

}  // namespace onnx_gpu
