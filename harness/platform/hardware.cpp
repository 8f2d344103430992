#include "platform/hardware.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"

namespace harness::platform {
namespace {

namespace fs = std::filesystem;

constexpr Seconds query_limit{10};
constexpr std::int64_t busy_percent = 10;  // a desktop that is only being drawn stays below it

std::string read_line(const fs::path& path) {
  return std::string(base::trim(base::read_file_or_empty(path)));
}

std::string cpu_model(const Guardian& guardian) {
  for (const std::string& line : base::split(base::read_file_or_empty("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name"))
      return std::string(base::trim(line.substr(line.find(':') + 1)));
  }
  const auto brand = capture({"sysctl", "-n", "machdep.cpu.brand_string"}, query_limit, guardian);
  return std::string(base::trim(brand.value_or("unknown CPU")));
}

// The rows of an nvidia-smi query that have at least `columns` fields.
std::vector<std::vector<std::string>> ask_nvidia(const std::string& query, std::size_t columns,
                                                 const Guardian& guardian) {
  const auto output =
      capture({"nvidia-smi", query, "--format=csv,noheader,nounits"}, query_limit, guardian);
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : base::split(output.value_or(""), '\n')) {
    std::vector<std::string> fields = base::split(line, ',');
    for (std::string& field : fields) field = std::string(base::trim(field));
    if (fields.size() >= columns) rows.push_back(std::move(fields));
  }
  return rows;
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
  std::error_code absent;
  const std::string driver = fs::read_symlink(device / "driver", absent).filename();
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

std::vector<results::Gpu> find_gpus(const Guardian& guardian) {
  std::vector<results::Gpu> gpus;
  for (const auto& row : ask_nvidia("--query-gpu=name,driver_version,memory.total", 3, guardian)) {
    gpus.push_back({row[0], "nvidia " + row[1], results::parse_bytes(row[2] + "MiB")});
  }
  const bool nvidia_listed = !gpus.empty();
  for (const fs::path& device : render_devices()) {
    results::Gpu gpu = describe_device(device);
    if (!nvidia_listed || !gpu.driver.starts_with("nvidia")) gpus.push_back(std::move(gpu));
  }
  return gpus;
}

}  // namespace

void describe_hardware(results::Machine& machine, const Guardian& guardian) {
  utsname system{};
  ::uname(&system);
  machine.host = system.nodename;
  machine.os = fmt::format("{} {}", system.sysname, system.release);
  machine.arch = system.machine;
  machine.cpu = cpu_model(guardian);
  machine.memory = {
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  machine.gpus = find_gpus(guardian);
}

std::set<std::string> gpu_processes(const Guardian& guardian) {
  std::set<std::string> activity;
  for (const auto& row : ask_nvidia("--query-compute-apps=pid,process_name", 2, guardian)) {
    // Only the program's name, since some programs put their arguments here.
    const fs::path program = row[1].substr(0, row[1].find(" -"));
    activity.insert(fmt::format("{} (pid {})", program.filename().string(), row[0]));
  }
  return activity;
}

std::set<std::string> gpu_load(const Guardian& guardian) {
  std::set<std::string> activity;
  const auto note_if_busy = [&](const std::string& name, const std::string& percent) {
    if (base::parse_int(percent).value_or(0) >= busy_percent) {
      activity.insert(fmt::format("{} is {}% busy", name, percent));
    }
  };
  for (const auto& row : ask_nvidia("--query-gpu=name,utilization.gpu", 2, guardian)) {
    note_if_busy(row[0], row[1]);
  }
  for (const fs::path& device : render_devices()) {
    note_if_busy(describe_device(device).name, read_line(device / "gpu_busy_percent"));
  }
  return activity;
}

}  // namespace harness::platform
