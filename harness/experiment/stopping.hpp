// The stopping rule: how many processes a case gets.
#pragma once

#include <cstdint>
#include <vector>

#include "results/rules.hpp"

namespace harness::experiment {

class StoppingRule {
 public:
  explicit StoppingRule(const results::Rules& rules) : rules_(rules) {}

  // A process has ended: its median sample, and how long it took in all.
  void add(Seconds median, Seconds elapsed);

  // How many times too wide the median's interval is for the precision.
  [[nodiscard]] double shortfall() const;

  // For an interval that is so many times too wide. 0 means stop, and any other number is an
  // estimate, to be asked again after each process.
  [[nodiscard]] std::uint64_t processes_left(double shortfall) const;

  [[nodiscard]] std::uint64_t processes() const { return medians_.size(); }
  [[nodiscard]] Seconds elapsed() const { return elapsed_; }

 private:
  const results::Rules& rules_;
  std::vector<double> medians_;
  Seconds elapsed_{0};
  Seconds extra_{0};  // in the rounds after the first five
};

}  // namespace harness::experiment
