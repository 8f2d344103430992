// CUDA's errors as exceptions, and its handles as owning types.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "host.hpp"

namespace harness::cuda {

// Fails the case with `what` and CUDA's own words, unless that call succeeded.
inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw Error(std::string(what) + ": " + cudaGetErrorString(status));
}

namespace detail {

struct Release {
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  void operator()(void* memory) const { cudaFree(memory); }
  // A hold may still be queued there, and must be over before its owner goes.
  void operator()(cudaStream_t stream) const {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
};

using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release>;

// A blocking one, so that work which goes to the default stream by mistake is timed all the same.
inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "can't start CUDA");
  return Stream(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "can't make an event");
  return Event(event);
}

}  // namespace detail

// In the GPU's memory. Its get() is the first element.
template <class T>
using DeviceArray = std::unique_ptr<T, detail::Release>;

// Its bytes are zeros. Arithmetic on those draws less power, and so may run at a higher clock.
template <class T>
DeviceArray<T> allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "can't allocate on the GPU");
  DeviceArray<T> array(static_cast<T*>(memory));
  check(cudaMemset(memory, 0, count * sizeof(T)), "can't clear the GPU's memory");
  return array;
}

}  // namespace harness::cuda
