// Shares a loop among threads.
#pragma once

#include <harness/plugin.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace harness {

// Calls `work(i)` for each i below `count`, beginning them in order, on up to `threads` threads of
// which this is one. After a call has thrown no more begin, and its exception is thrown here.
template <class Work>
void parallel_for(std::size_t count, std::size_t threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_part = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < std::min(threads, count); ++i) {
    others.push_back(std::async(std::launch::async, [&] {
      unpin_thread();
      take_part();
    }));
  }
  take_part();
  for (std::future<void>& other : others) other.get();
}

}  // namespace harness
