// The runtime's streams and events, as cuda_runtime_api.h documents them. A stream's work begins
// once it has been queued and the work before it has ended, and waiting for it takes real time.
#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <set>
#include <utility>

#include "simulated.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUstream_st {
  // Each is given the time at which the one before it ended, and returns its own.
  std::deque<std::function<double(double)>> queue;
  double free_at = 0;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  double at = 0;
};

namespace {

constexpr int l2_bytes = 40 << 20;
constexpr std::size_t queue_depth = 1024;

struct Gpu {
  std::set<cudaStream_t> streams;
  bool is_l2_cold = true;
  cudaError_t last_error = cudaSuccess;
  cudaError_t fault = cudaSuccess;
};

Gpu& gpu() {
  static Gpu only;
  return only;
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void spin_until(double moment) {
  while (now() < moment) {
  }
}

void enqueue(cudaStream_t stream, std::function<double(double)> work) {
  if (stream->queue.size() == queue_depth) cudaStreamSynchronize(stream);
  stream->queue.emplace_back([work = std::move(work), queued_at = now()](double free_at) {
    return work(std::max(free_at, queued_at));
  });
}

}  // namespace

void simulated::launch(cudaStream_t stream, const Kernel& kernel) {
  spin_until(now() + kernel.host_seconds);
  gpu().last_error = kernel.launch_error;
  enqueue(stream, [kernel](double start) {
    if (kernel.fault != cudaSuccess) gpu().fault = kernel.fault;
    return start + (std::exchange(gpu().is_l2_cold, false) ? kernel.cold_seconds : kernel.seconds);
  });
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (cuInit(0) != CUDA_SUCCESS) return cudaErrorNoDevice;
  cuDeviceGetCount(count);
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = l2_bytes;
  return attribute == cudaDevAttrL2CacheSize ? cudaSuccess : cudaErrorInvalidValue;
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorDevicesUnavailable:
      return "CUDA-capable device(s) is/are busy or unavailable";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    default:
      return "invalid configuration argument";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(gpu().last_error, cudaSuccess); }

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = &gpu();  // nothing reads it
  return bytes > 40ULL << 30U ? cudaErrorMemoryAllocation : simulated::make_context();
}

cudaError_t cudaFree(void* /*memory*/) { return cudaDeviceSynchronize(); }

cudaError_t cudaMemset(void* /*memory*/, int /*value*/, std::size_t /*bytes*/) {
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* /*memory*/, int /*value*/, std::size_t bytes,
                            cudaStream_t stream) {
  enqueue(stream, [bytes](double start) {
    if (bytes >= l2_bytes) gpu().is_l2_cold = true;
    return start + (static_cast<double>(bytes) / 1.5e12);
  });
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  if (const cudaError_t status = simulated::make_context(); status != cudaSuccess) return status;
  gpu().streams.insert(*stream = new CUstream_st);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  gpu().streams.erase(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  for (; !stream->queue.empty(); stream->queue.pop_front())
    stream->free_at = stream->queue.front()(stream->free_at);
  spin_until(stream->free_at);
  return gpu().fault;
}

cudaError_t cudaDeviceSynchronize() {
  for (cudaStream_t stream : gpu().streams) cudaStreamSynchronize(stream);
  return gpu().fault;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user) {
  const std::shared_future<double> ended = std::async(std::launch::async, [function, user] {
    function(user);
    return now();
  });
  enqueue(stream, [ended](double start) { return std::max(start, ended.get()); });
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  cudaDeviceSynchronize();
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->stream = stream;
  enqueue(stream, [event](double start) { return event->at = start; });
  return gpu().fault;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaStreamSynchronize(event->stream); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!end->stream->queue.empty()) return cudaErrorNotReady;
  *milliseconds = static_cast<float>(1e3 * (end->at - start->at));
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
