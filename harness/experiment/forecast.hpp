// Estimates the time that an experiment has left, at a constant cost for each process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "results/units.hpp"

namespace harness::experiment {

class Forecast {
 public:
  // One group's share.
  struct Work {
    std::uint64_t done = 0;  // processes
    std::uint64_t left = 0;
    Seconds elapsed{0};
  };

  // When a group's share changes, remove the old one and add the new.
  void add(const Work& work) { count(work, 1); }
  void remove(const Work& work) { count(work, -1); }

  // A group that hasn't run yet is taken to cost what the others did. Nothing until one has run.
  [[nodiscard]] std::optional<Seconds> remaining() const {
    if (done_ <= 0) return std::nullopt;
    return std::max(Seconds(0), known_left_ + (elapsed_ / done_ * unknown_left_));
  }

 private:
  void count(const Work& work, double sign) {
    const auto done = static_cast<double>(work.done);
    const auto left = static_cast<double>(work.left);
    done_ += sign * done;
    elapsed_ += sign * work.elapsed;
    if (work.done == 0) {
      unknown_left_ += sign * left;
    } else {
      known_left_ += sign * work.elapsed / done * left;
    }
  }

  double done_ = 0;
  double unknown_left_ = 0;
  Seconds elapsed_{0};
  Seconds known_left_{0};
};

}  // namespace harness::experiment
