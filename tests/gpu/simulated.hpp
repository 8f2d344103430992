// What the stand-in has in place of kernels.
#pragma once

#include <cuda_runtime_api.h>

namespace simulated {

struct Kernel {
  double seconds = 0;       // with its data in L2
  double cold_seconds = 0;  // after L2 was overwritten
  double host_seconds = 0;  // that launching it takes
  cudaError_t launch_error = cudaSuccess;
  cudaError_t fault = cudaSuccess;  // which shows at the next wait, and at every call after it
};

void launch(cudaStream_t stream, const Kernel& kernel);

// As the runtime's first call does.
cudaError_t make_context();

}  // namespace simulated
