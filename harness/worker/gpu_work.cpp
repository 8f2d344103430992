#include "worker/gpu_work.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "base/cuda_driver.hpp"

namespace harness::worker {
namespace {

constexpr auto precisions = std::to_array<std::string_view>({"fp64", "fp32", "tf32", "fp16"});

// The multiply-adds that one multiprocessor can do in a cycle, for each precision, by NVIDIA's
// architecture papers. Where tensor cores take that precision, it is their rate for dense matrices.
struct Architecture {
  int major, minor;
  std::array<int, precisions.size()> multiply_adds;
};
constexpr auto architectures = std::to_array<Architecture>({
    {7, 0, {32, 64, 0, 512}},        // V100
    {7, 5, {2, 64, 0, 512}},         // T4
    {8, 0, {64, 64, 512, 1024}},     // A100
    {8, 6, {2, 128, 256, 512}},      // A40, RTX 30
    {8, 9, {2, 128, 256, 512}},      // L40S, RTX 40
    {9, 0, {128, 128, 1024, 2048}},  // H100
    {10, 0, {64, 128, 2048, 4096}},  // B200
    {12, 0, {2, 128, 256, 512}},     // RTX 50
});

double peak_flops(const base::CudaDevice& device, std::size_t precision) {
  for (const auto& [major, minor, multiply_adds] : architectures) {
    if (major == device.major && minor == device.minor)
      return 2.0 * multiply_adds.at(precision) * device.multiprocessors * device.clock_hz;
  }
  return 0;
}

// The memory moves data on both edges of its clock.
double peak_bandwidth(const base::CudaDevice& device) {
  return 2 * device.memory_clock_hz * device.memory_bus_bits / 8;
}

}  // namespace

void report_gpu_work(Ledger& ledger, double bytes, double flops, const std::string& precision) {
  const auto* const known = std::ranges::find(precisions, precision == "bf16" ? "fp16" : precision);
  if (known == precisions.end()) {
    throw std::runtime_error(fmt::format("the precision must be {} or bf16, not '{}'",
                                         fmt::join(precisions, ", "), precision));
  }
  if (!std::isfinite(bytes + flops) || bytes < 0 || flops < 0)
    throw std::runtime_error("a kernel's bytes and FLOPs must be finite and not negative");

  const std::vector<base::CudaDevice> used = base::cuda_devices_in_use();
  const base::CudaDevice device = used.empty() ? base::CudaDevice{} : used.front();
  const auto report = [&](const std::string& name, const char* unit, double amount, double peak) {
    if (amount == 0) return;
    ledger.set_counter(name, {amount, {unit, results::Better::higher}, true});
    if (peak > 0) {
      ledger.set_counter(name + "_of_peak",
                         {amount / peak, {"ratio", results::Better::higher}, true});
    } else {
      ledger.add(results::Finding{
          "peak", results::Severity::info,
          fmt::format("'{}' has no share, as the peak of this GPU (compute capability {}.{}) "
                      "isn't known",
                      name, device.major, device.minor)});
    }
  };
  report("bandwidth", "B/s", bytes, peak_bandwidth(device));
  report("flops", "1/s", flops, peak_flops(device, known - precisions.begin()));
}

}  // namespace harness::worker
