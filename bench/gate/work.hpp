// The bodies that both gates time.
#pragma once

#include <functional>
#include <string>
#include <utility>

namespace gate_bench {

// Does that many equal parts of a workload.
using Work = std::function<void(int parts)>;

// native.cpp has cpu, sort, table, five:N and memory:KIB, and torch.cpp has torch.
Work make_work(const std::string& name, int threads);

// With a `period`, one call in so many stalls for `stall` calls' time.
inline auto make_body(Work work, int parts, int period, int stall) {
  return [work = std::move(work), parts, period, stall, calls = 0]() mutable {
    work(period > 0 && ++calls % period == 0 ? (1 + stall) * parts : parts);
  };
}

}  // namespace gate_bench
