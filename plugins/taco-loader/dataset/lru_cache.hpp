// Keeps the values that were used last. For any thread.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace taco {

template <class Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  // `make` runs without the lock, so two threads may both make a value. One is kept.
  template <class Make>
  std::shared_ptr<const Value> get(const std::string& key, const Make& make) {
    std::unique_lock lock(mutex_);
    if (const auto known = places_.find(key); known != places_.end()) {
      entries_.splice(entries_.begin(), entries_, known->second);
      return known->second->second;
    }
    lock.unlock();
    auto value = std::make_shared<const Value>(make());
    lock.lock();
    if (places_.contains(key)) return value;
    entries_.emplace_front(key, value);
    places_[key] = entries_.begin();
    if (entries_.size() > capacity_) {
      places_.erase(entries_.back().first);
      entries_.pop_back();
    }
    return value;
  }

 private:
  using Entries = std::list<std::pair<std::string, std::shared_ptr<const Value>>>;

  std::size_t capacity_;
  std::mutex mutex_;
  Entries entries_;  // the last one used comes first
  std::unordered_map<std::string, typename Entries::iterator> places_;
};

}  // namespace taco
