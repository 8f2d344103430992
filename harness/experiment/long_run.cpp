#include "experiment/long_run.hpp"

#include <algorithm>

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;

constexpr double usual_calls = 1100;
constexpr double min_calls = 100;

}  // namespace

std::optional<protocol::Plan> plan_long_run(Seconds call_time, Seconds least, Seconds limit) {
  call_time = std::max<Seconds>(call_time, 1ns);
  const double calls = std::min(std::max(usual_calls, least / call_time), limit / call_time);
  if (calls < min_calls && least < limit) return std::nullopt;
  return protocol::Plan{.purpose = protocol::Purpose::long_run,
                        .calls = static_cast<std::uint64_t>(calls),
                        .length = calls * call_time};
}

Seconds long_run_limit(Seconds max_time) { return std::min<Seconds>(3s, max_time / 6); }

}  // namespace harness::experiment
