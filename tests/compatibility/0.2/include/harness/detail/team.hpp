// Threads that make a sample's calls together.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "host.hpp"

namespace harness::detail {

// The caller is member 0. Waking a thread takes far longer than many bodies do, so the others wake
// before a sample and spin until it starts. They sleep between samples.
class Team {
 public:
  using Work = std::function<void(unsigned member, std::uint64_t calls)>;

  explicit Team(Work work) : work_(std::move(work)) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    set_calls_left(0, true);
    for (std::thread& thread : threads_) thread.join();
  }

  // Not in the constructor, so that a failure still joins those that have started.
  void start(unsigned size) {
    for (unsigned member = 1; member < size; ++member)
      threads_.emplace_back([this, member] { serve(member); });
  }

  void wake(std::uint64_t calls) {
    set_calls_left(calls, false);
    while (awake_ != threads_.size()) std::this_thread::yield();
  }

  // Returns when every member has made that many calls. It throws what any of them threw.
  void run(std::uint64_t calls) {
    calls_ = calls;
    done_ = 0;
    ++round_;
    attempt(0);
    while (done_ != threads_.size()) std::this_thread::yield();
    calls_left_ -= calls;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void set_calls_left(std::uint64_t calls, bool ends) {
    const std::scoped_lock lock(mutex_);
    calls_left_ = calls;
    has_ended_ = ends;
    changed_.notify_all();
  }

  void attempt(unsigned member) {
    try {
      work_(member, calls_);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  // A member stops counting as awake under the lock, so wake() never counts one that goes to sleep.
  void serve(unsigned member) {
    host->unpin_thread();
    std::uint64_t seen = 0;
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return has_ended_ || calls_left_ > 0; });
      if (has_ended_) return;
      ++awake_;
      lock.unlock();
      while (calls_left_ > 0) {
        if (round_ == seen) {
          std::this_thread::yield();
        } else {
          ++seen;
          attempt(member);
          ++done_;
        }
      }
      lock.lock();
      --awake_;
    }
  }

  Work work_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::uint64_t calls_ = 0;  // of this round
  std::atomic<std::uint64_t> calls_left_{0}, round_{0};
  std::atomic<std::size_t> awake_{0}, done_{0};
};

}  // namespace harness::detail
