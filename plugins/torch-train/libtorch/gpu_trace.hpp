// What a GPU did for each op, by its own timestamps. This is the reading of a trace, and needs no
// LibTorch.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace torch_train {

// One of those that Kineto recorded.
struct TraceEvent {
  std::string name;
  bool is_on_gpu = false;
  bool is_label = false;    // a record_function, which is repeated on the GPU's timeline
  std::uint64_t id = 0;     // of an op
  std::uint64_t op_id = 0;  // of the innermost op that launched it, or made this CUDA call
  double start = 0, seconds = 0;
};

struct GpuCall {
  double seconds = 0;  // of the kernels that the op itself launched
  int syncs = 0;       // that it waited for the GPU
};

struct GpuTrace {
  double busy_seconds = 0;  // streams that overlap count once
  double busy_share = 0;    // from the first kernel to the last
  std::uint64_t kernels = 0;
  std::map<std::string, std::vector<GpuCall>> calls;  // by the op's name, in the order made
};

GpuTrace read_trace(std::vector<TraceEvent> events);

}  // namespace torch_train
