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
  services_.push_back(service);
  busy_ += service;
  return backlog_ += service;
}

double Arrivals::utilization() const {
  return services_.empty() ? 0
                           : per_second_ * busy_.count() / static_cast<double>(services_.size());
}

// By Lindley's recursion.
double Arrivals::late_share_in_long_run(Seconds limit) const {
  constexpr std::size_t calls = 200'000;
  std::mt19937_64 random = random_;
  std::exponential_distribution<> gap(per_second_);
  Seconds latency{0};
  std::size_t late = 0;
  for (std::size_t i = 0; i < calls && !services_.empty(); ++i) {
    latency =
        std::max(Seconds(0), latency - Seconds(gap(random))) + services_[i % services_.size()];
    late += latency > limit ? 1 : 0;
  }
  return static_cast<double>(late) / calls;
}

bool Arrivals::is_hopeless() const {
  return services_.size() >= 20 && utilization() > 1.2 && backlog_ > Seconds(2);
}

}  // namespace harness::worker
