// The machine's GPUs, and who is using them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/guardian.hpp"
#include "results/machine.hpp"

namespace harness::platform {

std::vector<results::Gpu> find_gpus(const Guardian& guardian);

// A GPU that is meant for computing. Intel's integrated graphics and a server's console aren't.
struct ComputeGpu {
  std::string name;
  std::string problem;  // with its driver, and the way out; empty if there is none
};

// The first, if the machine has any.
const std::optional<ComputeGpu>& compute_gpu(const Guardian& guardian);

// Phrases for what is going on, by the GPU's UUID. That is empty for other makers' than NVIDIA's.
using GpuActivity = std::map<std::string, std::set<std::string>>;

// The processes that are computing on an NVIDIA GPU.
void add_gpu_processes(GpuActivity& activity);

// The NVIDIA and AMD GPUs that are busy. Other containers' processes show only so.
void add_gpu_load(GpuActivity& activity);

}  // namespace harness::platform
