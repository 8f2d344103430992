#include "worker/event_bus.hpp"

#include <memory>
#include <utility>

#include "worker/compilations.hpp"

namespace harness::worker {

void EventBus::subscribe(Subscription subscription) {
  const std::scoped_lock lock(mutex_);
  subscriptions_.push_back(subscription);
  update_listening();
}

void EventBus::unsubscribe(const harness_context* owner, std::uint64_t kinds_kept) {
  const std::scoped_lock lock(mutex_);
  for (Subscription& one : subscriptions_) {
    if (one.owner == owner) one.kinds &= kinds_kept;
  }
  update_listening();
}

void EventBus::want_ranges(bool wanted) {
  const std::scoped_lock lock(mutex_);
  ranges_wanted_ = wanted;
  update_listening();
}

void EventBus::publish(const harness_event& event) {
  const std::scoped_lock lock(mutex_);
  if (delivering_) return;  // a checker's own ops, as it reads a tensor
  kinds_seen_ |= event.kind;
  if (event.kind == HARNESS_EVENT_COMPILE) {
    constexpr std::size_t max_kept = 100;
    ++compilations_;
    if (kept_ && kept_->size() < max_kept) kept_->push_back(to_compilation(event, step_));
  }
  delivering_ = true;
  for (const Subscription& one : subscriptions_) {
    if ((one.kinds & event.kind) != 0) one.listener(one.user, &event);
  }
  delivering_ = false;
}

void EventBus::keep_compilations() {
  const std::scoped_lock lock(mutex_);
  kept_.emplace();
}

std::vector<results::Compilation> EventBus::take_compilations() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(kept_, std::nullopt).value_or(std::vector<results::Compilation>{});
}

void EventBus::reset_after_fork() {
  std::construct_at(&mutex_);
  delivering_ = false;
}

void EventBus::update_listening() {
  constexpr std::uint64_t ranges = HARNESS_EVENT_RANGE_BEGIN | HARNESS_EVENT_RANGE_END;
  std::uint64_t kinds = 0;
  for (const Subscription& one : subscriptions_) kinds |= one.kinds;
  subscribed_ = kinds;
  kinds |= HARNESS_EVENT_COMPILE;
  if (ranges_wanted_ || has_subscriber(ranges | HARNESS_EVENT_SPAN)) kinds |= ranges;
  __atomic_store_n(&listening_, kinds, __ATOMIC_RELAXED);
}

}  // namespace harness::worker
