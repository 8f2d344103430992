// Runs work under PyTorch's profiler.
#pragma once

#include <functional>
#include <vector>

#include "gpu_trace.hpp"

namespace torch_train {

// It records the ops of this thread and of autograd's, and CUDA's work if there is any. `work` must
// wait for the GPU at its end.
std::vector<TraceEvent> record_trace(const std::function<void()>& work);

}  // namespace torch_train
