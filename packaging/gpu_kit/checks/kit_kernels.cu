// A kernel that takes a given time, as a benchmark and as a function for Triton's do_bench.
#include <harness/cuda.hpp>

HARNESS_PLUGIN("spin", "1.0");

// The GPU's clock for all multiprocessors ticks too seldom for the shortest, so this counts cycles.
__global__ void spin_for(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

extern "C" void launch_spin(cudaStream_t stream, long long cycles) {
  spin_for<<<1, 32, 0, stream>>>(cycles);
}

static void spin(harness::State& state) {
  harness::cuda::Timer timer(state);
  const auto cycles = state.param<std::int64_t>("cycles");
  timer.measure([&](cudaStream_t stream) { launch_spin(stream, cycles); });
}
HARNESS_BENCHMARK(spin).with(harness::cuda::mode_parameter).param("cycles", 1'700'000);
