// Benchmarks of simulated kernels, through harness/cuda.hpp and without it.
#include <harness/cuda.hpp>

#include "simulated.hpp"

HARNESS_PLUGIN("kernels", "1.0");

namespace {

simulated::Kernel kernel_of(const harness::State& state) {
  const auto seconds = state.param<double>("seconds");
  return {seconds, state.param<double>("when_cold") * seconds, state.param<double>("launch")};
}

void times(harness::Declaration& benchmark) {
  benchmark.param("seconds", 1e-3).param("when_cold", 1.0).param("launch", 5e-6);
}

void timed(harness::State& state) {
  harness::cuda::Timer timer(state);
  simulated::Kernel kernel = kernel_of(state);
  const auto mistake = state.param<std::string>("mistake");
  const auto precision = state.param<std::string>("precision");
  timer.work({state.param<double>("bytes"), state.param<double>("flops"), precision.c_str()});
  if (mistake == "too-large") harness::cuda::allocate<float>(std::size_t{1} << 40U);
  if (mistake == "bad-launch") kernel.launch_error = cudaErrorInvalidConfiguration;
  const harness::cuda::detail::Stream other = harness::cuda::detail::make_stream();
  int calls = 0;
  timer.measure([&](cudaStream_t stream) {
    const harness::Range range("kernel");
    if (++calls == 3 && mistake == "fault") kernel.fault = cudaErrorIllegalAddress;
    if (calls == 3 && mistake == "throws") throw harness::Error("it threw");
    simulated::launch(mistake == "other-stream" ? other.get() : stream, kernel);
    if (mistake == "waits") cudaStreamSynchronize(stream);
  });
}
HARNESS_BENCHMARK(timed)
    .with(times)
    .with(harness::cuda::mode_parameter)
    .param("bytes", 0.0)
    .param("flops", 0.0)
    .param("precision", "fp32")
    .param("mistake", "");

// As a plugin from before that header does it. It starts CUDA only in its first call.
void drained(harness::State& state) {
  const simulated::Kernel kernel = kernel_of(state);
  harness::cuda::detail::Stream stream;
  state.on_sync([] { cudaDeviceSynchronize(); });
  state.measure([&] {
    if (!stream) stream = harness::cuda::detail::make_stream();
    simulated::launch(stream.get(), kernel);
  });
}
HARNESS_BENCHMARK(drained).with(times);

}  // namespace
