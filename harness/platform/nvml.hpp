// NVIDIA's management library, found at run time. Nothing here changes a device's settings.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/units.hpp"

namespace harness::platform::nvml {

// Why it can't be used, or nothing if it can.
const std::optional<std::string>& problem();

std::string driver_version();

struct Process {
  pid_t pid = 0;  // in a container, most drivers give the host's number for it
  std::optional<Bytes> memory;
};

// What holds a device's clocks down. They are bits.
enum Slowdown : std::uint8_t {
  idle = 0x1,
  power_cap = 0x4,
  hardware = 0x8,
  software_thermal = 0x20,
  hardware_thermal = 0x40,
  power_brake = 0x80,
};

// A device may not support a query, or may have been lost, and then there is no answer.
class Device {
 public:
  static std::vector<Device> all();
  static std::optional<Device> with_uuid(const std::string& uuid);

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string uuid() const;
  [[nodiscard]] std::optional<Bytes> total_memory() const;
  [[nodiscard]] std::optional<Bytes> used_memory() const;
  [[nodiscard]] bool allows_one_process() const;

  [[nodiscard]] std::optional<double> clock_mhz() const;  // of its multiprocessors
  [[nodiscard]] std::optional<double> max_clock_mhz() const;
  [[nodiscard]] std::optional<double> memory_clock_mhz() const;
  [[nodiscard]] std::optional<double> watts() const;
  [[nodiscard]] std::optional<double> watts_limit() const;
  [[nodiscard]] std::optional<double> celsius() const;
  [[nodiscard]] std::optional<std::uint64_t> slowdowns() const;
  [[nodiscard]] std::optional<unsigned> busy_percent() const;  // over the last second or less

  // Those that have a CUDA context on it. A desktop's drawing doesn't count.
  [[nodiscard]] std::vector<Process> processes() const;

 private:
  explicit Device(void* handle) : handle_(handle) {}

  void* handle_;
};

// As in "python (pid 4242)".
std::string describe(pid_t process);

}  // namespace harness::platform::nvml
