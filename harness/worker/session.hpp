// What everything in one worker process shares.
#pragma once

#include <atomic>
#include <optional>

#include "protocol/messages.hpp"
#include "worker/channel.hpp"
#include "worker/event_bus.hpp"
#include "worker/ledger.hpp"
#include "worker/range_recorder.hpp"
#include "worker/runtime.hpp"
#include "worker/stages.hpp"
#include "worker/system_counters.hpp"

namespace harness::worker {

struct Session {
  EventBus bus;
  Runtime runtime;
  Channel channel{protocol::worker_socket};
  Ledger ledger;
  RangeRecorder ranges{bus};
  Stages stages{bus, ranges};
  std::optional<SystemCounters> counters;
  std::atomic<unsigned> logs_sent = 0;

  void announce(protocol::Stage stage) { channel.send(protocol::Tag::stage, stage); }
};

// The one session. Ranges, events and logs reach the host with no context to carry it. It is never
// destroyed, since a plugin's threads and static destructors may call to the very end.
inline Session& session() {
  static auto* const instance = new Session;
  return *instance;
}

}  // namespace harness::worker
