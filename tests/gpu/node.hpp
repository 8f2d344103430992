// The simulated machine, which is the folder $SIMULATED_GPUS, so that processes share it and a test
// can change it as they run:
//
//   count             how many GPUs there are; 1 if it is missing, as with the others' defaults
//   exclusive         1 for exclusive-process mode
//   slowdowns, clock  NVML's bits and the MHz. With `slow_for`, only so many processes find them.
//   busy-N            the percentage of GPU N
//   pid_offset        is added to the numbers that NVML gives, as outside a container
//   init_error        what nvmlInit returns
//   is_lost           1 once the GPUs have fallen off the bus
//   context-N-PID     that process has a context on GPU N
#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace simulated {

inline std::filesystem::path node() {
  const char* const folder = std::getenv("SIMULATED_GPUS");
  return folder == nullptr ? "/nonexistent" : folder;
}

inline int setting(const std::string& name, int otherwise = 0) {
  int number = 0;
  return std::ifstream(node() / name) >> number ? number : otherwise;
}

inline int gpu_count() { return std::filesystem::exists(node()) ? setting("count", 1) : 0; }

// Its bytes are 0xa0 but for the last, which is its number.
inline std::string uuid_of(int gpu) {
  return "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a00" + std::to_string(gpu);
}

inline std::string context_prefix(int gpu) { return "context-" + std::to_string(gpu) + '-'; }

// Those that ever had a context on it.
inline std::vector<pid_t> past_users_of(int gpu) {
  const std::string prefix = context_prefix(gpu);
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator(node())) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix)) found.push_back(std::stoi(name.substr(prefix.size())));
  }
  return found;
}

inline std::vector<pid_t> users_of(int gpu) {
  std::vector<pid_t> found = past_users_of(gpu);
  std::erase_if(found, [](pid_t pid) { return ::kill(pid, 0) != 0; });
  return found;
}

}  // namespace simulated
