#include "worker/arrivals.hpp"

#include <algorithm>

namespace harness::worker {

Seconds Arrivals::arrive() {
  const Seconds gap(std::exponential_distribution<>(per_second_)(random_));
  const Seconds idle = std::max(Seconds(0), gap - backlog_);
  backlog_ = std::max(Seconds(0), backlog_ - gap);
  return idle;
}

Seconds Arrivals::serve(Seconds service) {
  ++calls_;
  busy_ += service;
  return backlog_ += service;
}

double Arrivals::utilization() const {
  return calls_ == 0 ? 0 : per_second_ * busy_.count() / static_cast<double>(calls_);
}

bool Arrivals::is_hopeless() const {
  return calls_ >= 20 && utilization() > 1.2 && backlog_ > Seconds(2);
}

}  // namespace harness::worker
