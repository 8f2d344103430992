// Times CUDA kernels on the GPU's own clock. It needs only the CUDA runtime, and no nvcc.
//
//   static void scale(harness::State& state) {
//     harness::cuda::Timer timer(state);
//     const auto xs = harness::cuda::allocate<float>(size);
//     timer.measure([&](cudaStream_t stream) { kernel<<<blocks, 256, 0, stream>>>(xs.get()); });
//   }
//   HARNESS_BENCHMARK(scale).with(harness::cuda::mode_parameter);
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "detail/cuda_handles.hpp"
#include "detail/cuda_hold.hpp"
#include "plugin.hpp"

namespace harness::cuda {

enum class Mode : std::uint8_t {
  // Each call is timed alone, with nothing of its data in the L2 cache. It is already queued when
  // the GPU gets to it, so the time to launch it is left out.
  cold,
  // Calls follow each other as in a loop, and share the cache. Where launching one takes longer
  // than running it, that is what is measured.
  batch,
};

// Declares the parameter `mode`, which Timer::measure goes by unless it is given a mode.
inline void mode_parameter(Declaration& benchmark) {
  benchmark.param("mode", "cold", "cold: each call alone, with L2 flushed; batch: calls in a row")
      .choices({"cold", "batch"});
}

// What one call does. Either amount may be 0.
struct Work {
  double bytes = 0;                // read from and written to the GPU's memory
  double flops = 0;                // a multiply-add is two
  const char* precision = "fp32";  // or fp64, tf32, fp16 or bf16, whose peak they are held against
};

// For the current device. Make it before any other CUDA call but cudaSetDevice, since it skips the
// case on a machine with no GPU.
class Timer {
 public:
  explicit Timer(State& state) : state_(require_gpu(state)) {}

  // The one that the body is given. Set-up may use it, and tell libraries of it.
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  // Reports it as rates, and as shares of the GPU's peaks.
  void work(const Work& work) {
    harness::detail::require(
        harness::detail::host->gpu_work(state_.handle(), work.bytes, work.flops, work.precision));
  }

  // Warms up and times `body`, which takes the stream, puts its work there, and doesn't wait.
  template <class Body>
  void measure(Mode mode, Body&& body) {
    if (mode == Mode::cold) make_flush_buffer();
    state_.on_sync([] { check(cudaDeviceSynchronize(), "the GPU's work failed"); });
    state_.measure_calls([&](std::uint64_t calls) {
      if (mode == Mode::batch) return time_batch(body, calls);
      for (; calls != 0; --calls) time_cold(body);
    });
    report_doubts();
  }

  template <class Body>
  void measure(Body&& body) {
    measure(state_.param<std::string>("mode") == "batch" ? Mode::batch : Mode::cold, body);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static State& require_gpu(State& state) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess)
      state.skip(std::string("CUDA can't use a GPU here: ") + cudaGetErrorString(status));
    return state;
  }

  // Twice the cache's size, since a cache needn't evict its oldest lines first.
  void make_flush_buffer() {
    int device = 0;
    int cache_bytes = 0;
    check(cudaGetDevice(&device), "can't find the GPU");
    check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, device), "can't size L2");
    flush_bytes_ = 2 * static_cast<std::size_t>(cache_bytes);
    flush_buffer_ = allocate<std::byte>(flush_bytes_);
  }

  template <class Body>
  void time_cold(Body& body) {
    {
      const detail::Held held(hold_, is_steady() && !hold_.has_timed_out() ? stream() : nullptr);
      check(cudaMemsetAsync(flush_buffer_.get(), 0, flush_bytes_, stream()), "can't flush L2");
      launch_between_events(body, 1);
    }
    report_time();
  }

  // An untimed call comes first, so that the first timed one follows another, as the rest do.
  template <class Body>
  void time_batch(Body& body, std::uint64_t calls) {
    if (is_steady()) body(stream());
    launch_between_events(body, calls);
    report_time();
  }

  template <class Body>
  void launch_between_events(Body& body, std::uint64_t calls) {
    record(start_);
    for (; calls != 0; --calls) body(stream());
    check(cudaGetLastError(), "the body's launch failed");
    record(stop_);
  }

  void report_time() {
    check(cudaEventSynchronize(stop_.get()), "the body's work failed");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "can't read the events");
    const Seconds elapsed(static_cast<double>(milliseconds) / 1e3);
    state_.report_time(elapsed);
    await_other_streams(elapsed);
  }

  // A first call loads its kernels, which may wait for the GPU. So does a range, while ranges are
  // being collected.
  [[nodiscard]] bool is_steady() const {
    return timings_ > 0 && position().stage != Stage::untimed;
  }

  void record(const detail::Event& event) const {
    check(cudaEventRecord(event.get(), stream()), "can't record an event");
  }

  // With nothing left to wait for, that call takes a few microseconds.
  void await_other_streams(Seconds timed) {
    const Clock::time_point began = Clock::now();
    check(cudaDeviceSynchronize(), "the body's work failed");
    ++timings_;
    if (Clock::now() - began > Seconds(50e-6) + (timed / 10)) ++outlasted_;
  }

  void report_doubts() {
    if (hold_.has_timed_out()) {
      state_.finding(Severity::warning,
                     "the body waits for the GPU, or fills its queue, so the times include the "
                     "host's launches; move copies, allocations and syncs to the set-up",
                     "launch");
    }
    if (timings_ > 2 && 2 * outlasted_ > timings_) {
      state_.finding(Severity::warning,
                     "the GPU was still busy after the body's stream had finished, and that work "
                     "isn't timed; launch on the stream that the body is given, or have that one "
                     "wait for the others with cudaStreamWaitEvent",
                     "unwaited");
    }
  }

  State& state_;
  detail::Hold hold_;
  detail::Stream stream_ = detail::make_stream();
  detail::Event start_ = detail::make_event();
  detail::Event stop_ = detail::make_event();
  DeviceArray<std::byte> flush_buffer_;
  std::size_t flush_bytes_ = 0;
  std::uint64_t timings_ = 0;
  std::uint64_t outlasted_ = 0;  // those after which other streams were still busy
};

}  // namespace harness::cuda
