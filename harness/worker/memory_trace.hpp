// A process's memory as its calls add up.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "results/outcome.hpp"

namespace harness::worker {

// Readings are due at counts of calls that grow by a quarter, so they are few, and two processes
// that made different numbers of calls can be compared after the same number.
class MemoryTrace {
 public:
  [[nodiscard]] bool is_due(std::uint64_t calls) const { return calls >= next_; }
  void add(std::uint64_t calls, Bytes peak, Bytes in_use);

  [[nodiscard]] const std::vector<results::PeakAfter>& peaks() const { return peaks_; }

  // Bytes per call over the second half of the calls, or nothing if they are too few. It is 0
  // unless memory also grew in the quarter before, since a leak is steady and a buffer is made
  // once.
  [[nodiscard]] std::optional<double> growth() const;

 private:
  struct Use {
    double calls = 0, bytes = 0;
  };

  std::uint64_t next_ = 1;
  std::vector<results::PeakAfter> peaks_;
  std::vector<Use> uses_;
};

}  // namespace harness::worker
