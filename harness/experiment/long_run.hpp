// How long a process runs that is to meet rare stalls and slow decay.
#pragma once

#include <optional>

#include "protocol/messages.hpp"

namespace harness::experiment {

// For a body whose call takes `call_time`. Nothing if so few would fit in `limit` that they tell no
// more than an ordinary process does, unless `least` asks for all of that time.
//
// Checkpoints, rehashes and garbage collections come every few hundred calls, so it is to make over
// a thousand, and to last at least `least`.
std::optional<protocol::Plan> plan_long_run(Seconds call_time, Seconds least, Seconds limit);

// The most that one may last, in a case that has `max_time`.
Seconds long_run_limit(Seconds max_time);

}  // namespace harness::experiment
