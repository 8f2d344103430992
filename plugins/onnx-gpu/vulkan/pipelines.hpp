// Compute pipelines, compiled once each and cached on disk.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "vulkan/device.hpp"
#include "vulkan/kernel.hpp"

namespace onnx_gpu::vulkan {

// The SPIR-V of a shader that the build compiled, such as "pad.f32".
std::span<const std::uint32_t> shader_code(const std::string& name);

struct Pipeline {
  Owned<VkDescriptorSetLayout> bindings;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
};

class Pipelines {
 public:
  // With an empty `folder`, nothing is kept on disk.
  Pipelines(const Device& device, const std::filesystem::path& folder);

  // Publishes a compile event if it is new, with the scope and inputs that `describe_user` gives.
  const Pipeline& get(const Kernel& kernel, std::size_t buffers,
                      const std::function<harness::Event()>& describe_user);

  // Writes the driver's cache, if there is more in it. A failure only costs time in later runs.
  void save();

 private:
  [[nodiscard]] Pipeline compile(const Kernel& kernel, std::size_t buffers) const;

  VkDevice device_;
  FloatControls float_controls_;
  std::filesystem::path file_;
  std::string saved_;
  Owned<VkPipelineCache> cache_;
  std::map<Kernel, Pipeline> pipelines_;
};

}  // namespace onnx_gpu::vulkan
