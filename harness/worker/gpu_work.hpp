// The bytes and FLOPs that a body declares, as rates and as shares of its GPU's peaks.
#pragma once

#include <string>

#include "worker/ledger.hpp"

namespace harness::worker {

// Sets the counters, for the CUDA device that this process uses. The amounts are for one iteration,
// and 0 stands for none. Throws std::runtime_error for one below 0, or an unknown precision.
void report_gpu_work(Ledger& ledger, double bytes, double flops, const std::string& precision);

}  // namespace harness::worker
