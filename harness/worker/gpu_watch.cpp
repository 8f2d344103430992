#include "worker/gpu_watch.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/cuda_driver.hpp"
#include "platform/usage.hpp"
#include "stats/summary.hpp"
#include "worker/sampler.hpp"

namespace harness::worker {
namespace {

namespace nvml = platform::nvml;

constexpr Seconds between_readings{0.02};
constexpr Seconds between_details{0.25};  // listing the processes takes milliseconds
// Any large matrix product meets the power cap, which is how the GPU normally runs it. So the cap
// counts only below this share of the highest clock.
constexpr double capped_below = 0.75;

std::set<std::string> causes_of_throttling(std::uint64_t slowdowns, std::optional<double> clock,
                                           std::optional<double> max_clock) {
  const auto has = [&](unsigned bits) { return (slowdowns & bits) != 0; };
  std::set<std::string> causes;
  if (has(nvml::idle)) return causes;
  if (has(nvml::software_thermal | nvml::hardware_thermal)) causes.insert("heat");
  if (has(nvml::power_brake)) causes.insert("the power supply");
  if (has(nvml::hardware) && causes.empty()) causes.insert("a hardware slowdown");
  if (has(nvml::power_cap) && clock && max_clock && *clock < capped_below * *max_clock)
    causes.insert("its power limit");
  return causes;
}

}  // namespace

GpuWatch::Gpu& GpuWatch::find_or_add(const std::string& id) {
  const auto [entry, is_new] = gpus_.try_emplace(id);
  Gpu& gpu = entry->second;
  if (!is_new) return gpu;
  gpu.state.id = id;
  if (id.starts_with("GPU-")) gpu.device = nvml::Device::with_uuid(id);
  if (const auto& device = gpu.device) {
    gpu.state.name = device->name();
    gpu.state.max_clock_mhz = device->max_clock_mhz();
    gpu.state.watts_limit = device->watts_limit();
  }
  return gpu;
}

void GpuWatch::look_for_cuda() {
  for (const base::CudaDevice& device : base::cuda_devices_in_use()) find_or_add(device.uuid);
}

void GpuWatch::add(const std::string& id) { read(find_or_add(id), 0); }

bool GpuWatch::has_exclusive() const {
  return std::ranges::any_of(gpus_ | std::views::values, [](const Gpu& gpu) {
    return gpu.device && gpu.device->allows_one_process();
  });
}

void GpuWatch::begin_block() {
  for (Gpu& gpu : gpus_ | std::views::values) {
    if (!is_timing_ && gpu.device) gpu = {.device = gpu.device, .state = gpu.state};
    if (!gpu.device) continue;
    gpu.last_causes = causes_of_throttling(gpu.device->slowdowns().value_or(0),
                                           gpu.device->clock_mhz(), gpu.state.max_clock_mhz);
  }
  is_timing_ = true;
  if (has_any()) read_at_ = steady_clock();
}

void GpuWatch::after_sample(bool is_last) {
  if (!has_any()) return;
  ++unread_samples_;
  if (!is_last && steady_clock() - read_at_ < between_readings) return;
  for (Gpu& gpu : gpus_ | std::views::values) read(gpu, unread_samples_);
  unread_samples_ = 0;
  read_at_ = steady_clock();
}

// The samples since the last reading were throttled if the GPU was at either end.
void GpuWatch::read(Gpu& gpu, std::uint64_t samples) const {
  if (!gpu.device) return;
  const nvml::Device device = *gpu.device;
  const auto clock = device.clock_mhz();
  if (clock) gpu.clocks.push_back(*clock);
  if (const auto slowdowns = device.slowdowns()) {
    const auto now = causes_of_throttling(*slowdowns, clock, gpu.state.max_clock_mhz);
    std::set<std::string> causes = std::exchange(gpu.last_causes, now);
    causes.insert(now.begin(), now.end());
    ++gpu.readings;
    gpu.throttled_readings += now.empty() ? 0 : 1;
    gpu.state.throttled_samples =
        gpu.state.throttled_samples.value_or(0) + (causes.empty() ? 0 : samples);
    gpu.causes.merge(causes);
  }
  if (gpu.details_read_at && steady_clock() - *gpu.details_read_at < between_details) return;
  read_details(gpu, device);
  gpu.details_read_at = steady_clock();
}

void GpuWatch::read_details(Gpu& gpu, const nvml::Device& device) const {
  results::GpuState& state = gpu.state;
  if (const auto watts = device.watts()) gpu.watts.push_back(*watts);
  state.celsius = std::max(state.celsius, device.celsius());
  state.memory_clock_mhz = std::max(state.memory_clock_mhz, device.memory_clock_mhz());
  state.peak_memory_of_all = std::max(state.peak_memory_of_all, device.used_memory());

  bool is_listed = false;
  std::optional<Bytes> own;
  std::vector<pid_t> others;
  for (const auto& [pid, memory] : device.processes()) {
    if (platform::descends_from(pid, ::getpid())) {
      is_listed = true;
      if (memory) own = Bytes{own.value_or(Bytes{}).count + memory->count};
    } else if (!platform::descends_from(pid, supervisor_)) {
      others.push_back(pid);
    }
  }
  // A list without this process has the ids from outside its container, which say nothing here.
  if (!is_listed) return;
  state.peak_memory = std::max(state.peak_memory, own);
  for (const pid_t pid : others) gpu.others.insert(nvml::describe(pid));
}

void GpuWatch::stand_for(std::uint64_t samples) {
  for (Gpu& gpu : gpus_ | std::views::values) {
    if (gpu.readings > 0)
      gpu.state.throttled_samples = samples * gpu.throttled_readings / gpu.readings;
  }
}

std::optional<std::vector<results::GpuState>> GpuWatch::states() const {
  if (!has_any()) return std::nullopt;
  std::vector<results::GpuState> all;
  for (const Gpu& gpu : gpus_ | std::views::values) {
    results::GpuState& state = all.emplace_back(gpu.state);
    if (!gpu.clocks.empty()) {
      state.clock_mhz = stats::median(gpu.clocks);
      state.lowest_clock_mhz = std::ranges::min(gpu.clocks);
    }
    if (!gpu.watts.empty()) state.watts = stats::median(gpu.watts);
    state.throttled_by.assign(gpu.causes.begin(), gpu.causes.end());
    state.other_processes.assign(gpu.others.begin(), gpu.others.end());
  }
  return all;
}

}  // namespace harness::worker
