#include "vulkan/matrix_unit.hpp"

#include <bit>

#include "vulkan/listed.hpp"

namespace onnx_gpu::vulkan {
namespace {

// As glsl/cooperative.glsl has its tiles.
bool fits_tiles(const VkCooperativeMatrixPropertiesKHR& product) {
  const auto fits = [](std::uint32_t size) {
    return std::has_single_bit(size) && size >= 8 && size <= 32;
  };
  return product.scope == VK_SCOPE_SUBGROUP_KHR && product.AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
         product.BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
         product.CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
         product.ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR && fits(product.MSize) &&
         fits(product.NSize) && fits(product.KSize);
}

}  // namespace

std::optional<MatrixUnit> find_matrix_unit(VkInstance instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceSubgroupSizeControlFeatures full{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceVulkanMemoryModelFeatures model{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, .pNext = &full};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .pNext = &model};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &matrices};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): the driver fills them in
  VkPhysicalDeviceSubgroupProperties subgroups{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &subgroups};
  const VkCooperativeMatrixPropertiesKHR blank{
      .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
  // NOLINTEND(bugprone-invalid-enum-default-initialization)
  vkGetPhysicalDeviceProperties2(physical, &all);
  const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  constexpr std::uint32_t shared_bytes = 26U << 10U;  // that the shaders use
  const VkPhysicalDeviceLimits& limits = all.properties.limits;
  if (list == nullptr || full.computeFullSubgroups != VK_TRUE ||
      matrices.cooperativeMatrix != VK_TRUE || model.vulkanMemoryModel != VK_TRUE ||
      limits.maxComputeSharedMemorySize < shared_bytes ||
      limits.maxComputeWorkGroupInvocations < 4 * subgroups.subgroupSize) {
    return std::nullopt;
  }
  std::optional<MatrixUnit> best;
  for (const auto& product : listed([&](auto... out) { list(physical, out...); }, blank)) {
    const MatrixUnit unit{product.MSize, product.NSize, product.KSize, subgroups.subgroupSize};
    if (fits_tiles(product) && (!best || unit.m * unit.n * unit.k > best->m * best->n * best->k))
      best = unit;
  }
  return best;
}

}  // namespace onnx_gpu::vulkan
