#include "vulkan/pipelines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <chrono>
#include <fstream>
#include <functional>
#include <iterator>

#include "base/files.hpp"
#include "vulkan/float_controls.hpp"

namespace onnx_gpu::vulkan {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t argument_bytes = 128;  // the most that every device takes

// Drivers trust a cache's content, and some crash on a damaged one. The file starts with this.
std::string checksum_of(const std::string& data) {
  return fmt::format("{:016x}", std::hash<std::string>()(data));
}

std::string read_cache(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string checksum;
  if (!std::getline(stream, checksum)) return {};
  const std::string data(std::istreambuf_iterator<char>(stream), {});
  return checksum == checksum_of(data) ? data : "";
}

}  // namespace

Pipelines::Pipelines(const Device& device, const fs::path& folder)
    : device_(device.handle()), float_controls_(device.info().float_controls) {
  harness::publish({.kind = harness::EventKind::compiler, .name = "Vulkan"});
  if (!folder.empty()) {
    const VkPhysicalDeviceProperties& properties = device.properties();
    file_ = folder / fmt::format("{:x}-{:x}-{:02x}", properties.vendorID, properties.deviceID,
                                 fmt::join(properties.pipelineCacheUUID, ""));
    saved_ = read_cache(file_);
    harness::base::remove_old_drafts(folder);
  }
  cache_ = create(device_, vkCreatePipelineCache, vkDestroyPipelineCache,
                  {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                   .initialDataSize = saved_.size(),
                   .pInitialData = saved_.data()},
                  "create a pipeline cache");
}

const Pipeline& Pipelines::get(const Kernel& kernel, std::size_t buffers,
                               const std::function<harness::Event()>& describe_user) {
  if (const auto known = pipelines_.find(kernel); known != pipelines_.end()) return known->second;
  harness::Event event = describe_user();
  const auto start = std::chrono::steady_clock::now();
  const Pipeline& pipeline = pipelines_.emplace(kernel, compile(kernel, buffers)).first->second;
  event.duration = std::chrono::steady_clock::now() - start;
  event.kind = harness::EventKind::compile;
  event.name = "Vulkan pipeline " + kernel.shader;
  event.cause = "no earlier node had its shapes and attributes";
  harness::publish(event);
  return pipeline;
}

Pipeline Pipelines::compile(const Kernel& kernel, std::size_t buffers) const {
  Pipeline pipeline;
  std::vector<VkDescriptorSetLayoutBinding> bindings(buffers);
  for (std::uint32_t i = 0; i < buffers; ++i) {
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  pipeline.bindings = create(device_, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                              .bindingCount = static_cast<std::uint32_t>(buffers),
                              .pBindings = bindings.data()},
                             "lay out a shader's buffers");
  VkDescriptorSetLayout set = pipeline.bindings.get();
  const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, argument_bytes};
  pipeline.layout = create(device_, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = 1,
                            .pSetLayouts = &set,
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &arguments},
                           "lay out a pipeline");

  const Words code = with_float_controls(shader_code(kernel.shader), float_controls_);
  const auto module = create(device_, vkCreateShaderModule, vkDestroyShaderModule,
                             {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                              .codeSize = std::span(code).size_bytes(),
                              .pCode = code.data()},
                             "load a shader");
  std::vector<VkSpecializationMapEntry> entries(kernel.constants.size());
  for (std::uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, id * 4, 4};
  const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                       entries.size() * 4, kernel.constants.data()};
  // These count on four whole subgroups of the device's usual size.
  const bool is_cooperative = kernel.shader.find("cooperative") != std::string::npos;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .flags = is_cooperative
                             ? VkFlags{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT}
                             : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = pipeline.layout.get()};
  VkPipeline handle = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device_, cache_.get(), 1, &info, nullptr, &handle),
        ("compile " + kernel.shader).c_str());
  pipeline.handle = {
      handle, [device = device_](VkPipeline made) { vkDestroyPipeline(device, made, nullptr); }};
  return pipeline;
}

void Pipelines::save() {
  std::size_t size = 0;
  if (file_.empty() || vkGetPipelineCacheData(device_, cache_.get(), &size, nullptr) < 0) return;
  std::string data(size, '\0');
  if (vkGetPipelineCacheData(device_, cache_.get(), &size, data.data()) != VK_SUCCESS) return;
  data.resize(size);
  if (data.size() == saved_.size()) return;

  try {
    harness::base::replace_file(file_, checksum_of(data) + '\n' + data);
  } catch (const std::runtime_error&) {
    harness::log(harness::LogLevel::warning, "can't write the pipeline cache " + file_.string());
  }
  saved_ = std::move(data);
}

}  // namespace onnx_gpu::vulkan
