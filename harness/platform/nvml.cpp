#include "platform/nvml.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <limits>

#include "base/c_library.hpp"

namespace harness::platform::nvml {
namespace {

// These follow nvml.h.
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int die_sensor = 0;
constexpr int exclusive_process = 3;
constexpr int insufficient_size = 7;
constexpr unsigned instant_power = 186;

struct MemoryInfo {
  std::uint64_t total, free, used;
};

struct Utilization {
  unsigned gpu, memory;
};

struct FieldValue {
  unsigned field, scope;
  std::int64_t timestamp, latency;
  int type, status;
  alignas(double) unsigned value;  // of a union, whose other members this code has no use for
};

struct ProcessInfo {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance, compute_instance;
};

const base::CLibrary& library() {
  static const base::CLibrary opened("libnvidia-ml.so.1");
  return opened;
}

// Calls a function whose last argument is where its answer goes.
template <class Answer, class... Arguments>
std::optional<Answer> ask(const char* function, Arguments... arguments) {
  Answer answer{};
  if (problem() || !library().succeeds(function, arguments..., &answer)) return std::nullopt;
  return answer;
}

template <class... Arguments>
std::string ask_text(const char* function, Arguments... arguments) {
  std::array<char, 256> text{};
  const auto room = static_cast<unsigned>(text.size() - 1);
  return !problem() && library().succeeds(function, arguments..., text.data(), room) ? text.data()
                                                                                     : "";
}

std::optional<double> from_thousandths(std::optional<unsigned> number) {
  return number ? std::optional(*number / 1e3) : std::nullopt;
}

}  // namespace

const std::optional<std::string>& problem() {
  static const auto found = []() -> std::optional<std::string> {
    const auto status = library().call("nvmlInit_v2");
    if (!status) return "there is no libnvidia-ml.so.1";
    if (*status == 0) return std::nullopt;
    return library().call<const char*>("nvmlErrorString", *status).value_or("it doesn't start");
  }();
  return found;
}

std::string driver_version() { return ask_text("nvmlSystemGetDriverVersion"); }

// A job that was given some of a node's GPUs may be refused the others.
std::vector<Device> Device::all() {
  std::vector<Device> devices;
  const unsigned count = ask<unsigned>("nvmlDeviceGetCount_v2").value_or(0);
  for (unsigned index = 0; index < count; ++index) {
    if (const auto handle = ask<void*>("nvmlDeviceGetHandleByIndex_v2", index))
      devices.push_back(Device(*handle));
  }
  return devices;
}

std::optional<Device> Device::with_uuid(const std::string& uuid) {
  const auto handle = ask<void*>("nvmlDeviceGetHandleByUUID", uuid.c_str());
  return handle ? std::optional(Device(*handle)) : std::nullopt;
}

std::string Device::name() const { return ask_text("nvmlDeviceGetName", handle_); }
std::string Device::uuid() const { return ask_text("nvmlDeviceGetUUID", handle_); }

std::optional<Bytes> Device::total_memory() const {
  const auto memory = ask<MemoryInfo>("nvmlDeviceGetMemoryInfo", handle_);
  return memory ? std::optional(Bytes{memory->total}) : std::nullopt;
}

std::optional<Bytes> Device::used_memory() const {
  const auto memory = ask<MemoryInfo>("nvmlDeviceGetMemoryInfo", handle_);
  return memory ? std::optional(Bytes{memory->used}) : std::nullopt;
}

bool Device::allows_one_process() const {
  return ask<int>("nvmlDeviceGetComputeMode", handle_) == exclusive_process;
}

std::optional<double> Device::clock_mhz() const {
  return ask<unsigned>("nvmlDeviceGetClockInfo", handle_, sm_clock);
}

std::optional<double> Device::max_clock_mhz() const {
  return ask<unsigned>("nvmlDeviceGetMaxClockInfo", handle_, sm_clock);
}

std::optional<double> Device::memory_clock_mhz() const {
  return ask<unsigned>("nvmlDeviceGetClockInfo", handle_, memory_clock);
}

// The older query is a mean over the last second, which is longer than most processes measure.
std::optional<double> Device::watts() const {
  FieldValue now{.field = instant_power};
  if (library().succeeds("nvmlDeviceGetFieldValues", handle_, 1, &now) && now.status == 0)
    return from_thousandths(now.value);
  return from_thousandths(ask<unsigned>("nvmlDeviceGetPowerUsage", handle_));
}

std::optional<double> Device::watts_limit() const {
  return from_thousandths(ask<unsigned>("nvmlDeviceGetEnforcedPowerLimit", handle_));
}

std::optional<double> Device::celsius() const {
  return ask<unsigned>("nvmlDeviceGetTemperature", handle_, die_sensor);
}

// Drivers before 535 have only the second name, which CUDA 13 deprecates.
std::optional<std::uint64_t> Device::slowdowns() const {
  const auto bits = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons", handle_);
  return bits ? bits : ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_);
}

std::optional<unsigned> Device::busy_percent() const {
  const auto rates = ask<Utilization>("nvmlDeviceGetUtilizationRates", handle_);
  return rates ? std::optional(rates->gpu) : std::nullopt;
}

std::vector<Process> Device::processes() const {
  std::vector<ProcessInfo> listed;
  unsigned count = 0;
  std::optional<int> status = insufficient_size;
  for (int attempt = 0; attempt < 3 && status == insufficient_size; ++attempt) {
    listed.resize(count += 16);  // with room for those that start meanwhile
    status =
        library().call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, listed.data());
  }
  listed.resize(status == 0 ? count : 0);
  std::vector<Process> found;
  for (const ProcessInfo& info : listed) {
    Process& process = found.emplace_back(Process{static_cast<pid_t>(info.pid)});
    // In a container, some drivers give 0 for what they don't know.
    if (info.memory != 0 && info.memory != std::numeric_limits<std::uint64_t>::max())
      process.memory = Bytes{info.memory};
  }
  return found;
}

std::string describe(pid_t process) {
  const std::string name = ask_text("nvmlSystemGetProcessName", static_cast<unsigned>(process));
  // Only the program's name, since some programs put their arguments here.
  const std::string program = std::filesystem::path(name.substr(0, name.find(' '))).filename();
  return fmt::format("{} (pid {})", program.empty() ? "a process" : program, process);
}

}  // namespace harness::platform::nvml
