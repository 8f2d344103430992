// Where a benchmark's data will lie.
#pragma once

#include <cstdint>

namespace harness::worker {

// Leaves the heap and the address space in a state drawn from `seed`.
//
// An array's place in its cache line and page follows from all that was allocated before it, such
// as the paths of a side's files. That is the same in each process of a side, so without this a
// lucky alignment would read as a faster program.
void shuffle_heap(std::uint32_t seed);

}  // namespace harness::worker
