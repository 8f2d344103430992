#include "base/cuda_driver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/c_library.hpp"

namespace harness::base {
namespace {

constexpr const char* driver_file = "libcuda.so.1";

// From cuda.h's CUdevice_attribute.
enum class Attribute : std::uint8_t {
  clock_khz = 13,
  multiprocessors = 16,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  major = 75,
  minor = 76,
};

// There are none until someone has called cuInit.
std::vector<int> devices_of(const CLibrary& driver) {
  int count = 0;
  std::vector<int> devices;
  if (!driver.succeeds("cuDeviceGetCount", &count)) return devices;
  for (int index = 0, device = 0; index < count; ++index) {
    if (driver.succeeds("cuDeviceGet", &device, index)) devices.push_back(device);
  }
  return devices;
}

std::string uuid_of(const CLibrary& driver, const char* function, int device) {
  std::array<std::uint8_t, 16> bytes{};
  return driver.succeeds(function, bytes.data(), device) ? "GPU-" + format_uuid(bytes) : "";
}

}  // namespace

std::string format_uuid(const std::array<std::uint8_t, 16>& bytes) {
  const auto part = [&](std::size_t from, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(from, count), ""));
  };
  return fmt::format("{}-{}-{}-{}-{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 6));
}

std::vector<CudaDevice> cuda_devices_in_use() {
  const CLibrary driver(driver_file, RTLD_NOLOAD);
  std::vector<int> devices = devices_of(driver);
  if (int current = 0; driver.succeeds("cuCtxGetDevice", &current))
    std::ranges::stable_partition(devices, [&](int device) { return device == current; });
  std::vector<CudaDevice> used;
  for (const int device : devices) {
    unsigned flags = 0;
    int is_active = 0;
    if (!driver.succeeds("cuDevicePrimaryCtxGetState", device, &flags, &is_active) ||
        is_active == 0) {
      continue;
    }
    const auto get = [&](Attribute attribute) {
      int number = 0;
      const int key = static_cast<int>(attribute);
      return driver.succeeds("cuDeviceGetAttribute", &number, key, device) ? number : 0;
    };
    used.push_back({.uuid = uuid_of(driver, "cuDeviceGetUuid", device),
                    .major = get(Attribute::major),
                    .minor = get(Attribute::minor),
                    .multiprocessors = get(Attribute::multiprocessors),
                    .clock_hz = 1e3 * get(Attribute::clock_khz),
                    .memory_clock_hz = 1e3 * get(Attribute::memory_clock_khz),
                    .memory_bus_bits = get(Attribute::memory_bus_bits)});
  }
  return used;
}

std::optional<std::vector<std::string>> visible_cuda_devices() {
  constexpr int no_device = 100;
  const CLibrary driver(driver_file);
  const int status = driver.call("cuInit", 0U).value_or(-1);
  if (status != 0 && status != no_device) return std::nullopt;
  std::vector<std::string> uuids;
  for (const int device : devices_of(driver)) {
    std::string& own = uuids.emplace_back(uuid_of(driver, "cuDeviceGetUuid_v2", device));
    if (own != uuid_of(driver, "cuDeviceGetUuid", device)) own.replace(0, 3, "MIG");
  }
  return uuids;
}

}  // namespace harness::base
