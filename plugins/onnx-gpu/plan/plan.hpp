// All that the device will do for one inference, and the memory that it needs. Making a plan takes
// no device, only its description.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "plan/program.hpp"
#include "plan/storage.hpp"
#include "vulkan/device_info.hpp"
#include "vulkan/kernel.hpp"

namespace onnx_gpu {

struct PlanOptions {
  vulkan::DeviceInfo device;
  vulkan::DeviceKind tune_for = vulkan::DeviceKind::software;
  bool fuse = true;
  bool fp16 = false;
  // Variants to use wherever they apply, or "auto".
  std::string conv = "auto";
  std::string matmul = "auto";
  // Variants for single nodes, which tuning has chosen. They count where those two are "auto".
  std::map<const Instruction*, std::string> tuned;

  // `forced` is one of those two.
  [[nodiscard]] const std::string& wanted(const Instruction& node,
                                          const std::string& forced) const {
    return forced == "auto" && tuned.contains(&node) ? tuned.at(&node) : forced;
  }
};

// A block may be over the binding limit, if every dispatch binds only a part of it.
inline constexpr std::size_t largest_block = 0x7FFFFFFF;

// Memory that lives and dies as one: a tensor, or several that a Concat joins.
struct Block {
  std::size_t size = 0;
  bool is_weights = false;
  std::vector<std::byte> weights;
};

// A part of a block, in bytes.
struct Region {
  std::size_t block = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

// Where and how a value is stored.
struct Placement {
  const Value* value = nullptr;
  Region region;
  Element element = Element::f32;
  Layout layout = Layout::plain;
};

struct Dispatch {
  vulkan::Kernel kernel;
  vulkan::Operands<Region> operands;
  std::int64_t groups = 0;
};

// A step's work, or a change of layout or precision between steps.
struct Task {
  std::vector<const Instruction*> nodes;  // none for such a change
  std::string name;
  std::string op;
  std::string action;
  std::string variant;  // for the ops that have several
  double flops = 0;
  std::vector<Dispatch> dispatches;
  std::vector<const Value*> outputs;
};

struct Plan {
  std::vector<Block> blocks;
  std::vector<Task> tasks;
  std::map<const Value*, Placement> placements;  // of every input and every task's outputs
  // Plain, and f16 only for a float16. An input that decides a shape has an empty region.
  std::vector<Placement> inputs;
  std::vector<Placement> outputs;
  std::map<std::string, int> actions;

  [[nodiscard]] std::size_t dispatch_count() const;
  [[nodiscard]] double flops() const;
};

// It refers to `program`. Throws harness::Error for what the device can't hold or do.
Plan make_plan(const Program& program, const PlanOptions& options);

}  // namespace onnx_gpu
