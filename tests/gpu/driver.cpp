// The driver's queries, as cuda.h documents them, for GPUs with an A100's figures.
#include <cuda.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "node.hpp"
#include "simulated.hpp"

namespace {

struct Driver {
  std::optional<std::vector<int>> visible;  // from cuInit on
  bool has_context = false;                 // on the first of them
};

Driver& driver() {
  static Driver only;
  return only;
}

// The list ends at its first entry that is no GPU's number or UUID.
std::vector<int> visible_gpus() {
  const char* const variable = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream entries(variable == nullptr ? "0,1,2,3" : variable);
  std::vector<int> visible;
  for (std::string entry; std::getline(entries, entry, ',');) {
    int gpu = 0;
    while (gpu < simulated::gpu_count() && entry != std::to_string(gpu) &&
           entry != simulated::uuid_of(gpu)) {
      ++gpu;
    }
    if (gpu == simulated::gpu_count()) break;
    visible.push_back(gpu);
  }
  return visible;
}

}  // namespace

cudaError_t simulated::make_context() {
  if (driver().has_context) return cudaSuccess;
  if (cuInit(0) != CUDA_SUCCESS) return cudaErrorNoDevice;
  const int gpu = driver().visible->front();
  if (setting("exclusive") != 0 && !users_of(gpu).empty()) return cudaErrorDevicesUnavailable;
  const std::ofstream mark(node() / (context_prefix(gpu) + std::to_string(::getpid())));
  driver().has_context = true;
  return cudaSuccess;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) {
  if (!driver().visible) driver().visible = visible_gpus();
  return driver().visible->empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  if (!driver().visible) return CUDA_ERROR_NOT_INITIALIZED;
  *count = static_cast<int>(driver().visible->size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

// cuda.h makes this cuDeviceGetUuid_v2. The driver has the older one too.
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  std::ranges::fill(uuid->bytes, static_cast<char>(0xa0));
  uuid->bytes[15] = static_cast<char>(driver().visible->at(device));
  return CUDA_SUCCESS;
}

#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return cuDeviceGetUuid_v2(uuid, device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  *flags = 0;
  *is_active = device == 0 && driver().has_context ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const std::map<CUdevice_attribute, int> all{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, simulated::setting("major", 8)},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 108},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'410'000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'215'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120}};
  if (!all.contains(attribute)) return CUDA_ERROR_INVALID_VALUE;
  *value = all.at(attribute);
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
