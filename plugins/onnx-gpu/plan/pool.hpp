// Which buffer holds each block.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "plan/plan.hpp"

namespace onnx_gpu {

struct Pool {
  std::vector<std::size_t> sizes;                // of the buffers
  std::map<std::size_t, std::size_t> buffer_of;  // each block that the plan uses
  // Blocks other than weights that got a used buffer, and a new one.
  int hits = 0;
  int misses = 0;
};

// With `reuse`, a block takes the buffer of one that nothing will read again, but only after a
// barrier that is there anyway. So reuse never keeps independent dispatches from overlapping.
Pool assign_buffers(const Plan& plan, bool reuse);

}  // namespace onnx_gpu
