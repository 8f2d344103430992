#include "worker/memory_trace.hpp"

#include <algorithm>

namespace harness::worker {
namespace {

constexpr double min_calls = 12;
constexpr double min_growth = 512 * 1024;  // allocators take memory in steps of about this size

}  // namespace

void MemoryTrace::add(std::uint64_t calls, Bytes peak, Bytes in_use) {
  std::uint64_t passed = next_;
  for (; next_ <= calls; next_ += std::max<std::uint64_t>(1, next_ / 4)) passed = next_;
  peaks_.push_back({passed, peak});
  uses_.push_back({static_cast<double>(calls), static_cast<double>(in_use.count)});
}

std::optional<double> MemoryTrace::growth() const {
  if (uses_.empty() || uses_.back().calls < min_calls) return std::nullopt;
  const Use& last = uses_.back();
  const auto at = [&](double share) {
    return *std::ranges::lower_bound(uses_, share * last.calls, {}, &Use::calls);
  };
  const Use quarter = at(0.25);
  const Use half = at(0.5);
  if (quarter.calls == half.calls || half.calls == last.calls) return std::nullopt;
  const double earlier = (half.bytes - quarter.bytes) / (half.calls - quarter.calls);
  const double later = (last.bytes - half.bytes) / (last.calls - half.calls);
  return last.bytes - half.bytes >= min_growth && earlier >= later / 4 ? later : 0;
}

}  // namespace harness::worker
