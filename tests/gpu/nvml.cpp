// NVML's queries, as nvml.h documents them. It has no function that changes a setting.
#include <nvml.h>

#include <cstdio>

#include "node.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct nvmlDevice_st {
  int number;
};

namespace {

using simulated::setting;

bool& is_started() {
  static bool started = false;
  return started;
}

nvmlDevice_t handle_of(int number) {
  static std::vector<nvmlDevice_st> all{{0}, {1}, {2}, {3}};
  return &all.at(number);
}

template <class T, class Value>
nvmlReturn_t answer(T* place, Value value) {
  if (!is_started()) return NVML_ERROR_UNINITIALIZED;
  if (setting("is_lost") != 0) return NVML_ERROR_GPU_IS_LOST;
  *place = static_cast<T>(value);
  return NVML_SUCCESS;
}

nvmlReturn_t answer_text(char* place, unsigned room, const std::string& text) {
  if (room <= text.size()) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::snprintf(place, room, "%s", text.c_str());
  return NVML_SUCCESS;
}

bool is_slow(nvmlDevice_t device) {
  return std::ssize(simulated::past_users_of(device->number)) <= setting("slow_for", 1'000'000);
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  const auto status = static_cast<nvmlReturn_t>(setting("init_error"));
  is_started() = status == NVML_SUCCESS;
  return status;
}

const char* nvmlErrorString(nvmlReturn_t /*result*/) { return "Driver/library version mismatch"; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return answer_text(version, length, "580.65");
}

nvmlReturn_t nvmlSystemGetProcessName(unsigned /*pid*/, char* name, unsigned length) {
  return answer_text(name, length, "/usr/bin/python --token=abc/def");
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  return answer(count, simulated::gpu_count());
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return answer(device, handle_of(static_cast<int>(index)));
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  for (int gpu = 0; gpu < simulated::gpu_count(); ++gpu) {
    if (simulated::uuid_of(gpu) == uuid) return answer(device, handle_of(gpu));
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t /*device*/, char* name, unsigned length) {
  return answer_text(name, length, "Simulated A100");
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return answer_text(uuid, length, simulated::uuid_of(device->number));
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  const unsigned long long total = 40ULL << 30U;
  const unsigned long long used = simulated::users_of(device->number).size() << 30U;
  return answer(memory, nvmlMemory_t{.total = total, .free = total - used, .used = used});
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t /*device*/, nvmlComputeMode_t* mode) {
  return answer(mode, setting("exclusive") != 0 ? NVML_COMPUTEMODE_EXCLUSIVE_PROCESS
                                                : NVML_COMPUTEMODE_DEFAULT);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  if (type == NVML_CLOCK_MEM) return answer(clock, 1215);
  if (type != NVML_CLOCK_SM) return NVML_ERROR_NOT_SUPPORTED;
  return answer(clock, is_slow(device) ? setting("clock", 1400) : 1400);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t /*device*/, nvmlClockType_t type,
                                       unsigned* clock) {
  return type == NVML_CLOCK_SM ? answer(clock, 1410) : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t /*device*/, unsigned* milliwatts) {
  return answer(milliwatts, 90'000);  // over a second, most of which it idled
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t /*device*/, int /*count*/,
                                      nvmlFieldValue_t* values) {
  values->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
  values->nvmlReturn = values->fieldId == NVML_FI_DEV_POWER_INSTANT
                           ? answer(&values->value.uiVal, 250'500)
                           : NVML_ERROR_NOT_SUPPORTED;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t /*device*/, unsigned* /*milliwatts*/) {
  return NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t /*device*/, nvmlTemperatureSensors_t sensor,
                                      unsigned* celsius) {
  return sensor == NVML_TEMPERATURE_GPU ? answer(celsius, 61) : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* bits) {
  return answer(bits, is_slow(device) ? setting("slowdowns") : 0);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates) {
  const auto percent = static_cast<unsigned>(setting("busy-" + std::to_string(device->number)));
  return answer(rates, nvmlUtilization_t{.gpu = percent, .memory = 0});
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* infos) {
  const std::vector<pid_t> users = simulated::users_of(device->number);
  const bool fits = users.size() <= *count;
  if (const nvmlReturn_t status = answer(count, users.size()); status != NVML_SUCCESS)
    return status;
  if (!fits) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (std::size_t i = 0; i < users.size(); ++i) {
    infos[i] = {.pid = static_cast<unsigned>(users[i] + setting("pid_offset")),
                .usedGpuMemory = 1ULL << 30U};
  }
  return NVML_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
