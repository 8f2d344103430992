// A plan's memory, while the plan is being made.
#pragma once

#include <map>
#include <vector>

#include "plan/plan.hpp"

namespace onnx_gpu {

class Blocks {
 public:
  explicit Blocks(const vulkan::DeviceInfo& device) : device_(device) {}

  // These throw harness::Error for too many bytes.
  void require_bindable(Region region) const {
    require_within(region.size, device_.largest_binding);
  }
  Region allocate(std::size_t size);
  Region hold(std::vector<std::byte> weights);

  [[nodiscard]] bool can_start_at(std::size_t offset) const;
  [[nodiscard]] bool is_bindable(Region region) const {
    return region.size <= device_.largest_binding;
  }

  // Makes `parts` lie one after another in `whole`, as far as that needs no copy: a run of parts
  // that makes up a whole block is moved there, block and all. Says which parts are in place.
  std::vector<bool> join(const std::vector<Region>& parts, Region whole);

  // Where `region` is after every join so far.
  [[nodiscard]] Region resolve(Region region) const;

  std::vector<Block> release() { return std::move(blocks_); }

 private:
  void require_within(std::size_t size, std::size_t limit) const;

  const vulkan::DeviceInfo& device_;
  std::vector<Block> blocks_;
  std::map<std::size_t, Region> moved_;
};

}  // namespace onnx_gpu
