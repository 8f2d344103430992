// Calls that arrive at random times and wait their turn, as requests do at a server.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "results/units.hpp"

namespace harness::worker {

// The queue's clock stands still between a call's end and the start of the next that is waiting. So
// the harness's own work, a reset or another process's turn delays no call.
class Arrivals {
 public:
  // The gaps are exponential. With one seed they are in the same proportions at any rate.
  Arrivals(double per_second, std::uint64_t seed) : per_second_(per_second), random_(seed) {}

  // The next call arrives. Returns how long the body has been idle by then.
  Seconds arrive();

  // That call took `service`. Returns its time from arrival to end.
  Seconds serve(Seconds service);

  // The share of the time that the calls need. From 1 on, the queue grows without end.
  [[nodiscard]] double utilization() const;

  // More calls would show nothing but a longer queue.
  [[nodiscard]] bool is_hopeless() const;

  // The share of calls that would take longer than `limit` in a long run with the same service
  // times. Late calls come in bursts, so a short run usually has fewer than its share.
  [[nodiscard]] double late_share_in_long_run(Seconds limit) const;

 private:
  double per_second_;
  std::mt19937_64 random_;
  Seconds backlog_{0};  // the work that is left at the last arrival
  Seconds busy_{0};
  std::vector<Seconds> services_;
};

}  // namespace harness::worker
