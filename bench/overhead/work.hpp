// The body that both sides time.
#pragma once

#include <cstdint>

namespace overhead {

// Each step needs the one before, so the time is the CPU's latency for a multiply and an add: about
// a nanosecond, whatever the code around it and wherever it is placed.
template <int Steps>
inline void work(std::uint64_t& state) {
  // Given the reference, GCC loads and stores it at every step, which doubles the time on Intel.
  std::uint64_t x = state;
  for (int step = 0; step < Steps; ++step) {
    x = (x * 6364136223846793005U) + 1;
    __asm__ __volatile__("" : "+r"(x));
  }
  state = x;
}

// Steps for roughly 1 ns, 100 ns and 1 ms.
inline constexpr int tiny = 1;
inline constexpr int small = 80;
inline constexpr int large = 800'000;
inline constexpr int fresh_steps = 6;  // about 2 ns, as steps on separate inputs overlap

}  // namespace overhead
