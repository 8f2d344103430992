#include "vulkan/device.hpp"

#include <dlfcn.h>
#include <vk_mem_alloc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/cuda_driver.hpp"
#include "vulkan/listed.hpp"
#include "vulkan/matrix_unit.hpp"

namespace onnx_gpu::vulkan {
namespace {

constexpr std::uint32_t api_version = VK_API_VERSION_1_2;
constexpr std::uint32_t largest_offset = 0x7FFFFFFF;  // the shaders count bytes in an int

bool offers(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions,
                             [&](const auto& one) { return one.extensionName == name; });
}

std::vector<VkExtensionProperties> extensions_of(VkPhysicalDevice physical) {
  return listed<VkExtensionProperties>(
      [&](auto... out) { vkEnumerateDeviceExtensionProperties(physical, nullptr, out...); });
}

// The loader doesn't look for drivers in the conda environment that it stands in. This adds to the
// machine's drivers, and the loader ignores it if the user has set VK_DRIVER_FILES.
void offer_lavapipe() {
  Dl_info loader{};
  if (::dladdr(reinterpret_cast<const void*>(vkEnumerateInstanceVersion), &loader) == 0) return;
  const std::filesystem::path prefix = std::filesystem::path(loader.dli_fname).parent_path() / "..";
  std::error_code absent;
  if (!std::filesystem::exists(prefix / "conda-meta", absent)) return;
  const std::string manifest =
      std::filesystem::canonical(prefix / "share/vulkan/icd.d" / HARNESS_LAVAPIPE_MANIFEST, absent);
  if (absent) return;
  const char* const others = std::getenv("VK_ADD_DRIVER_FILES");
  const std::string files = others == nullptr ? "" : std::string(others) + ':';
  if (files.find(manifest) != std::string::npos) return;
  ::setenv("VK_ADD_DRIVER_FILES", (files + manifest).c_str(), 1);
}

Owned<VkInstance> create_instance() {
  if (!open_loader()) throw NoDevice();
  offer_lavapipe();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "harness",
                                      .apiVersion = api_version};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  // MoltenVK is listed only for those who ask.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto extensions = listed<VkExtensionProperties>(
      [](auto... out) { vkEnumerateInstanceExtensionProperties(nullptr, out...); });
  if (offers(extensions, portability)) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw NoDevice();
  check(result, "start");
  return {instance, [](VkInstance made) { vkDestroyInstance(made, nullptr); }};
}

DeviceKind kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return DeviceKind::discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return DeviceKind::integrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return DeviceKind::software;
    default:
      return DeviceKind::virtual_gpu;
  }
}

struct Candidate {
  VkPhysicalDevice physical;
  DeviceInfo info;
  VkPhysicalDeviceProperties properties;
  std::uint32_t queue_family;
  std::uint32_t timestamp_bits;
};

VkPhysicalDeviceVulkan12Properties properties_of(VkPhysicalDevice physical, std::string& uuid) {
  // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): the driver fills them in
  VkPhysicalDeviceIDProperties ids{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties newer{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &ids};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &newer};
  // NOLINTEND(bugprone-invalid-enum-default-initialization)
  vkGetPhysicalDeviceProperties2(physical, &all);
  const bool is_nvidia = newer.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  uuid = (is_nvidia ? "GPU-" : "") + harness::base::format_uuid(std::to_array(ids.deviceUUID));
  newer.pNext = nullptr;
  return newer;
}

// A device that can't round each width in its own way isn't asked, as fp32 has no need of it.
FloatControls float_controls_of(const VkPhysicalDeviceVulkan12Properties& has) {
  return {.keeps_nans = has.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE,
          .keeps_half_nans = has.shaderSignedZeroInfNanPreserveFloat16 == VK_TRUE,
          .rounds_halves_to_even =
              has.shaderRoundingModeRTEFloat16 == VK_TRUE &&
              has.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL};
}

// Vulkan's drivers ignore that variable, so the CUDA driver is asked what it means.
std::optional<std::vector<std::string>> visible_gpus(const std::vector<DeviceInfo>& devices) {
  const auto is_nvidia = [](const DeviceInfo& one) { return one.uuid.starts_with("GPU-"); };
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr || std::ranges::none_of(devices, is_nvidia))
    return std::nullopt;
  return harness::base::visible_cuda_devices();
}

std::size_t memory_of(VkPhysicalDevice physical) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  std::size_t total = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) total += heap.size;
  }
  return total;
}

std::optional<Candidate> examine(VkInstance instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  const auto families = listed<VkQueueFamilyProperties>(
      [&](auto... out) { vkGetPhysicalDeviceQueueFamilyProperties(physical, out...); });
  const auto family = std::ranges::find_if(
      families, [](const auto& one) { return (one.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
  if (properties.apiVersion < api_version || family == families.end()) return std::nullopt;

  VkPhysicalDeviceShaderFloat16Int8Features arithmetic{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
      .pNext = &arithmetic};
  VkPhysicalDevice16BitStorageFeatures halves{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, .pNext = &addresses};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &halves};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  if (addresses.bufferDeviceAddress != VK_TRUE) return std::nullopt;
  std::string uuid;
  const VkPhysicalDeviceVulkan12Properties newer = properties_of(physical, uuid);
  const auto is_offered = [all = extensions_of(physical)](const char* name) {
    return offers(all, name);
  };
  const bool has_matrices =
      arithmetic.shaderFloat16 == VK_TRUE && std::ranges::all_of(matrix_extensions, is_offered);
  const DeviceInfo info{
      .name = properties.deviceName,
      .driver = std::string(newer.driverName) + ' ' + newer.driverInfo,
      .kind = kind_of(properties.deviceType),
      .largest_binding = std::min(properties.limits.maxStorageBufferRange, largest_offset),
      .memory = memory_of(physical),
      .binding_alignment = properties.limits.minStorageBufferOffsetAlignment,
      .has_int64 = features.features.shaderInt64 == VK_TRUE,
      .has_fp16_storage = halves.storageBuffer16BitAccess == VK_TRUE,
      .uuid = uuid,
      .float_controls = float_controls_of(newer),
      .has_fp16_arithmetic = arithmetic.shaderFloat16 == VK_TRUE,
      .matrix_unit = has_matrices ? find_matrix_unit(instance, physical) : std::nullopt};
  return Candidate{physical, info, properties,
                   static_cast<std::uint32_t>(family - families.begin()),
                   family->timestampValidBits};
}

}  // namespace

NoDevice::NoDevice(bool lacks_driver)
    : std::runtime_error(lacks_driver
                             ? "there is no Vulkan 1.2 driver. Install your GPU's with the loader "
                               "(libvulkan1), and give a container `graphics` among its "
                               "NVIDIA_DRIVER_CAPABILITIES. For a software one, install "
                               "mesa-vulkan-drivers (Debian, Ubuntu, Fedora) or mesa-lavapipe "
                               "(conda-forge), or set `backend: onnxruntime`"
                             : "CUDA_VISIBLE_DEVICES hides every Vulkan device; unset it") {}

Device::Device(const std::string& wanted) : instance_(create_instance()) {
  std::vector<Candidate> candidates;
  for (VkPhysicalDevice physical : listed<VkPhysicalDevice>(
           [&](auto... out) { vkEnumeratePhysicalDevices(instance_.get(), out...); })) {
    if (auto candidate = examine(instance_.get(), physical))
      candidates.push_back(std::move(*candidate));
  }
  std::vector<DeviceInfo> all(candidates.size());
  std::ranges::transform(candidates, all.begin(), &Candidate::info);
  const std::vector<std::size_t> order = preferred_order(all, visible_gpus(all));
  if (order.empty()) throw NoDevice(all.empty());
  std::vector<DeviceInfo> offered(order.size());
  std::ranges::transform(order, offered.begin(), [&](std::size_t i) { return all[i]; });

  const Candidate& chosen = candidates[order[choose_device(offered, wanted)]];
  info_ = chosen.info;
  properties_ = chosen.properties;
  queue_family_ = chosen.queue_family;
  timestamp_bits_ = chosen.timestamp_bits;
  open(chosen.physical);
}

void Device::open(VkPhysicalDevice physical) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkPhysicalDeviceSubgroupSizeControlFeatures full{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
      .computeFullSubgroups = VK_TRUE};
  VkPhysicalDeviceVulkanMemoryModelFeatures model{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES,
      .pNext = &full,
      .vulkanMemoryModel = VK_TRUE};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
      .pNext = &model,
      .cooperativeMatrix = VK_TRUE};
  VkPhysicalDeviceShaderFloat16Int8Features arithmetic{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
      .pNext = info_.matrix_unit ? &matrices : nullptr,
      .shaderFloat16 = info_.has_fp16_arithmetic ? VK_TRUE : VK_FALSE};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
      .pNext = &arithmetic,
      .bufferDeviceAddress = VK_TRUE};
  const VkPhysicalDevice16BitStorageFeatures halves{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
      .pNext = &addresses,
      .storageBuffer16BitAccess = info_.has_fp16_storage ? VK_TRUE : VK_FALSE};
  const VkPhysicalDeviceFeatures features{.shaderInt64 = info_.has_int64 ? VK_TRUE : VK_FALSE};
  std::vector<const char*> extensions;
  const char* const subset = "VK_KHR_portability_subset";  // must be enabled where it is offered
  if (offers(extensions_of(physical), subset)) extensions.push_back(subset);
  if (info_.matrix_unit) std::ranges::copy(matrix_extensions, std::back_inserter(extensions));
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &halves,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data(),
      .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(physical, &info, nullptr, &device), "open the device");
  device_ = {device, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
  vkGetDeviceQueue(device, queue_family_, 0, &queue_);

  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = vkGetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = vkGetDeviceProcAddr};
  const VmaAllocatorCreateInfo settings{.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                        .physicalDevice = physical,
                                        .device = device,
                                        .pVulkanFunctions = &functions,
                                        .instance = instance_.get(),
                                        .vulkanApiVersion = api_version};
  VmaAllocator allocator = VK_NULL_HANDLE;
  check(vmaCreateAllocator(&settings, &allocator), "create its allocator");
  allocator_ = {allocator, vmaDestroyAllocator};
}

}  // namespace onnx_gpu::vulkan
