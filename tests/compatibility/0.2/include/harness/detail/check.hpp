// The checker's role, which a reporter's tracer shares.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <utility>

#include "context.hpp"
#include "event.hpp"

namespace harness {

enum class Stage : std::uint8_t {
  setup = HARNESS_STAGE_SETUP,
  warmup = HARNESS_STAGE_WARMUP,
  timed = HARNESS_STAGE_TIMED,
  untimed = HARNESS_STAGE_UNTIMED,
  teardown = HARNESS_STAGE_TEARDOWN,
};

struct Position {
  Stage stage;
  std::uint64_t step;  // the sample within the stage, from 0
};

// Where the benchmark is now.
inline Position position() {
  std::uint32_t stage = 0;
  std::uint64_t step = 0;
  detail::host->position(&stage, &step);
  return {static_cast<Stage>(stage), step};
}

// A checker subscribes, calls watch(), and then reports what it saw.
class Check : public Context {
 public:
  using Context::Context;

  // `listener` runs on the publisher's thread, never for two events at once.
  void on(EventKind kind, std::function<void(const Event&)> listener) {
    subscriptions_.push_back({handle(), std::move(listener)});
    detail::require(detail::host->subscribe(handle(), static_cast<std::uint64_t>(kind), deliver,
                                            &subscriptions_.back()));
  }

  // Runs the benchmark: its set-up, a warm-up, at least `steps` calls of its body, its teardown.
  // Under a tracer it is measured as usual instead.
  void watch(std::uint64_t steps = 1) { detail::require(detail::host->watch(handle(), steps)); }

 private:
  struct Subscription {
    harness_context* context;
    std::function<void(const Event&)> listener;
  };

  static void deliver(void* user, const harness_event* event) {
    const auto& subscription = *static_cast<const Subscription*>(user);
    detail::guard(subscription.context, [&] { subscription.listener(detail::from_abi(*event)); });
  }

  std::list<Subscription> subscriptions_;
};

}  // namespace harness
