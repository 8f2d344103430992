#include "worker/stages.hpp"

#include <array>

namespace harness::worker {

void Stages::enter(std::uint32_t stage, std::uint64_t sample) {
  static constexpr std::array names{"set-up", "warm-up", "timed", "untimed", "teardown"};
  const bool is_new = open_.empty() || stage != bus_.stage();
  if (is_new) leave();
  bus_.enter(stage, sample);
  if (is_new) begin(names.at(stage), std::nullopt);
}

void Stages::leave() {
  while (!open_.empty()) end();
}

SampleWatcher* Stages::watcher() {
  return bus_.has_subscriber(HARNESS_EVENT_STAGE_BEGIN | HARNESS_EVENT_STAGE_END) ? this : nullptr;
}

void Stages::begin(const char* name, std::optional<std::uint64_t> number) {
  open_.push_back({name, number});
  ranges_.announce_stage(HARNESS_EVENT_STAGE_BEGIN, name, open_.back().number);
}

void Stages::end() {
  ranges_.announce_stage(HARNESS_EVENT_STAGE_END, open_.back().name, open_.back().number);
  open_.pop_back();
}

}  // namespace harness::worker
