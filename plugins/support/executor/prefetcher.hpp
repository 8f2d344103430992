// Makes item 0, 1, 2… on worker threads, a bounded way ahead, and gives them in order.
#pragma once

#include <harness/plugin.hpp>
#include <pthread.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "ranges/range_if.hpp"

namespace harness {

template <class Item>
class Prefetcher {
 public:
  // Each worker may be `depth` items ahead. With no workers, next() makes the item itself.
  Prefetcher(std::size_t workers, std::size_t depth, std::function<Item(std::uint64_t)> make)
      : make_(std::move(make)), capacity_(workers * depth) {
    for (std::size_t i = 0; i < workers; ++i) threads_.emplace_back([this] { work(); });
  }
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  ~Prefetcher() {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
    }
    has_room_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // For one thread. It throws what making that item threw.
  Item next() {
    if (threads_.empty()) return make_(started_++);
    std::unique_lock lock(mutex_);
    has_item_.wait(lock, [&] { return !ahead_.empty(); });
    std::future<Item> item = std::move(ahead_.front());
    lock.unlock();
    item.wait();  // it keeps its place until it is made
    lock.lock();
    ahead_.pop_front();
    lock.unlock();
    has_room_.notify_one();
    return item.get();
  }

 private:
  // A range only for timelines. Otherwise every loader would need extra calls to collect it from.
  Item make_traced(std::uint64_t index) {
    const auto range =
        range_if(listening(EventKind::stage_begin), "load", static_cast<std::int64_t>(index));
    return make_(index);
  }

  void work() {
    unpin_thread();
#ifdef __linux__
    ::pthread_setname_np(::pthread_self(), "loader");
#endif
    while (true) {
      std::unique_lock lock(mutex_);
      has_room_.wait(lock, [&] { return is_closing_ || ahead_.size() < capacity_; });
      if (is_closing_) return;
      std::packaged_task<Item()> task([this, index = started_++] { return make_traced(index); });
      ahead_.push_back(task.get_future());
      lock.unlock();
      has_item_.notify_one();
      task();
    }
  }

  std::function<Item(std::uint64_t)> make_;
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_room_, has_item_;
  std::deque<std::future<Item>> ahead_;
  std::uint64_t started_ = 0;
  bool is_closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace harness
