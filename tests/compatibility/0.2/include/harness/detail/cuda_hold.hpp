// Keeps a stream from starting until the host has queued all that is to be timed.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "cuda_handles.hpp"

namespace harness::cuda::detail {

// A host function holds the stream, where nvbench spins in a kernel, so that no nvcc is needed. It
// gives up after a while, since a body that waits for the GPU would otherwise wait for ever.
class Hold {
 public:
  void begin(cudaStream_t stream) {
    is_held_ = true;
    check(cudaLaunchHostFunc(stream, wait, this), "can't hold the stream");
  }

  void end() noexcept { is_held_ = false; }

  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

 private:
  // CUDA calls it on a thread of its own.
  static void CUDART_CB wait(void* user) {
    Hold& hold = *static_cast<Hold*>(user);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (hold.is_held_ && !hold.has_timed_out_) {
      if (std::chrono::steady_clock::now() > deadline) hold.has_timed_out_ = true;
      std::this_thread::yield();
    }
  }

  std::atomic<bool> is_held_{false};
  std::atomic<bool> has_timed_out_{false};
};

// Holds the stream for its scope, unless that is null.
class Held {
 public:
  Held(Hold& hold, cudaStream_t stream) : hold_(hold) {
    if (stream != nullptr) hold_.begin(stream);
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { hold_.end(); }

 private:
  Hold& hold_;
};

}  // namespace harness::cuda::detail
