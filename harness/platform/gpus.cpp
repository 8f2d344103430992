#include "platform/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"
#include "platform/nvml.hpp"

namespace harness::platform {
namespace {

namespace fs = std::filesystem;

constexpr unsigned busy_percent = 10;  // a desktop that is only being drawn stays below it

std::string read_line(const fs::path& path) {
  return std::string(base::trim(base::read_file_or_empty(path)));
}

std::string driver_of(const fs::path& device) {
  std::error_code absent;
  return fs::read_symlink(device / "driver", absent).filename();
}

// The sysfs folders of the devices that can render or compute.
std::vector<fs::path> render_devices() {
  std::vector<fs::path> devices;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator("/sys/class/drm", absent)) {
    if (entry.path().filename().string().starts_with("renderD")) {
      devices.push_back(entry.path() / "device");
    }
  }
  std::ranges::sort(devices);
  return devices;
}

results::Gpu describe_device(const fs::path& device) {
  const std::string driver = driver_of(device);
  const std::string version = read_line(device / "driver/module/version");
  results::Gpu gpu{.name = read_line(device / "product_name"),
                   .driver = version.empty() ? driver : driver + ' ' + version};
  if (gpu.name.empty()) {
    gpu.name = fmt::format("{} device {}:{}", driver, read_line(device / "vendor"),
                           read_line(device / "device"));
  }
  if (const auto bytes = base::parse_int(read_line(device / "mem_info_vram_total"))) {
    gpu.memory = Bytes{static_cast<std::uint64_t>(*bytes)};
  }
  return gpu;
}

// Where NVML isn't on the library path, as on NixOS, nvidia-smi has its own way to it.
std::vector<results::Gpu> ask_nvidia_smi(const Guardian& guardian) {
  const auto output = capture({"nvidia-smi", "--query-gpu=name,driver_version,memory.total",
                               "--format=csv,noheader,nounits"},
                              Seconds(10), guardian);
  std::vector<results::Gpu> gpus;
  for (const std::string& line : base::split(output.value_or(""), '\n')) {
    std::vector<std::string> row = base::split(line, ',');
    for (std::string& field : row) field = std::string(base::trim(field));
    if (row.size() >= 3)
      gpus.push_back({row[0], "nvidia " + row[1], results::parse_bytes(row[2] + "MiB")});
  }
  return gpus;
}

std::vector<results::Gpu> nvidia_gpus(const Guardian& guardian) {
  if (nvml::problem()) return ask_nvidia_smi(guardian);
  std::vector<results::Gpu> gpus;
  for (const nvml::Device& device : nvml::Device::all()) {
    std::optional<Bytes> memory = device.total_memory();
    if (memory) memory->count -= memory->count % (1U << 20U);  // as nvidia-smi gives it
    gpus.push_back({device.name(), "nvidia " + nvml::driver_version(), memory, device.uuid()});
  }
  return gpus;
}

// A card shows on the bus with no driver at all. The class 0x03 is that of display controllers.
bool has_nvidia_card() {
  std::error_code absent;
  return std::ranges::any_of(fs::directory_iterator("/sys/bus/pci/devices", absent),
                             [](const fs::path& device) {
                               return read_line(device / "vendor") == "0x10de" &&
                                      read_line(device / "class").starts_with("0x03");
                             });
}

bool is_for_computing(const fs::path& device) {
  std::error_code absent;
  const std::string driver = driver_of(device);
  if (driver == "amdgpu") return fs::exists("/dev/kfd", absent);  // its compute interface
  // Intel's integrated graphics always have this address.
  return (driver == "i915" || driver == "xe") &&
         fs::canonical(device, absent).filename() != "0000:00:02.0";
}

std::optional<ComputeGpu> find_compute_gpu(const Guardian& guardian) {
  if (const auto gpus = nvidia_gpus(guardian); !gpus.empty()) return ComputeGpu{gpus.front().name};
  if (has_nvidia_card()) {
    return ComputeGpu{
        "an NVIDIA GPU",
        fmt::format(
            "its driver doesn't list it ({}); install or reload the driver until nvidia-smi "
            "does. A job needs `--gpus`, and a container that and `utility` among its "
            "NVIDIA_DRIVER_CAPABILITIES",
            nvml::problem().value_or("NVML lists none"))};
  }
  for (const fs::path& device : render_devices()) {
    if (is_for_computing(device)) return ComputeGpu{describe_device(device).name};
  }
  return std::nullopt;
}

}  // namespace

std::vector<results::Gpu> find_gpus(const Guardian& guardian) {
  std::vector<results::Gpu> gpus = nvidia_gpus(guardian);
  const bool nvidia_listed = !gpus.empty();
  for (const fs::path& device : render_devices()) {
    results::Gpu gpu = describe_device(device);
    if (!nvidia_listed || !gpu.driver.starts_with("nvidia")) gpus.push_back(std::move(gpu));
  }
  return gpus;
}

const std::optional<ComputeGpu>& compute_gpu(const Guardian& guardian) {
  static const std::optional<ComputeGpu> found = find_compute_gpu(guardian);
  return found;
}

void add_gpu_processes(GpuActivity& activity) {
  for (const nvml::Device& device : nvml::Device::all()) {
    for (const nvml::Process& process : device.processes())
      activity[device.uuid()].insert(nvml::describe(process.pid));
  }
}

void add_gpu_load(GpuActivity& activity) {
  const auto note = [&](const std::string& uuid, const std::string& name, std::int64_t percent) {
    if (std::cmp_greater_equal(percent, busy_percent))
      activity[uuid].insert(fmt::format("{} is {}% busy", name, percent));
  };
  // NVML's figure is for the last second or so, in which a worker may have used the GPU.
  const std::vector<nvml::Device> devices = nvml::Device::all();
  const auto seems_busy = [](const nvml::Device& one) {
    return one.busy_percent() >= busy_percent;
  };
  if (std::ranges::any_of(devices, seems_busy))
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
  for (const nvml::Device& device : devices)
    note(device.uuid(), device.name(), device.busy_percent().value_or(0));
  for (const fs::path& device : render_devices()) {
    note("", describe_device(device).name,
         base::parse_int(read_line(device / "gpu_busy_percent")).value_or(0));
  }
}

}  // namespace harness::platform
