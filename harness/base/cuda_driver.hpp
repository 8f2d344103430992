// Asks NVIDIA's CUDA driver about its GPUs. The driver is found at run time, and nothing here makes
// a context.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace harness::base {

// As nvidia-smi writes it, after its "GPU-".
std::string format_uuid(const std::array<std::uint8_t, 16>& bytes);

struct CudaDevice {
  std::string uuid;  // with "GPU-"; that of the whole GPU, for a MIG instance
  int major = 0, minor = 0;
  int multiprocessors = 0;
  double clock_hz = 0, memory_clock_hz = 0;  // the rated ones
  int memory_bus_bits = 0;
};

// Those on which this process has a primary context, as the CUDA runtime makes. It starts nothing,
// so there are none unless the process has used CUDA. This thread's current one comes first.
std::vector<CudaDevice> cuda_devices_in_use();

// The UUIDs of those that CUDA_VISIBLE_DEVICES leaves, in CUDA's order. A MIG instance has its own.
// It starts the driver, after which that variable has no effect on this process. Nothing if the
// driver is missing or broken.
std::optional<std::vector<std::string>> visible_cuda_devices();

}  // namespace harness::base
