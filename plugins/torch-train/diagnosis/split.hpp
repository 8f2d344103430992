// An iteration's time, split by the differences between the stages.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "steps.hpp"

namespace torch_train {

// A sum of means, in seconds. Values from the same `source` were measured together, so they are
// added one by one, and the noise that they share cancels in a difference. Sources are independent.
class Estimate {
 public:
  Estimate() = default;
  Estimate(const std::string& source, std::vector<double> values)
      : terms_{{source, std::move(values)}} {}

  [[nodiscard]] double value() const;
  // Half of a 95% interval. Infinite if a measurement has only one value.
  [[nodiscard]] double margin() const;

  friend Estimate operator+(const Estimate& one, const Estimate& other) {
    return one.plus(1, other);
  }
  friend Estimate operator-(const Estimate& one, const Estimate& other) {
    return one.plus(-1, other);
  }

 private:
  [[nodiscard]] Estimate plus(double weight, const Estimate& other) const;

  std::map<std::string, std::vector<double>> terms_;
};

enum class Part : std::uint8_t {
  compute,
  optimizer,
  loss,
  determinism,
  input,
  stalls,
  unexplained
};

struct Split {
  Estimate whole;
  Estimate waiting;                // for data, which is the input stall without the transfer
  std::map<Part, Estimate> parts;  // those that were measured; they add up to the whole
  std::optional<Stalls> stalls;

  // A difference of two noisy stages may be below 0, and then counts as 0.
  [[nodiscard]] double time_of(Part part) const;
  // Of the parts so counted, which may come to a little more than the whole.
  [[nodiscard]] double share_of(Part part) const;
};

// It needs the iteration's and compute's times.
Split split_iteration(const StageCases& cases);

struct Ranking {
  Part first, second;
  bool is_clear = false;  // the first is the bottleneck, beyond the noise
};

// While the loop waits for workers that load in parallel with it, they set its pace however long
// the rest takes. Otherwise the largest part is first.
Ranking rank_parts(const StageCases& cases, const Split& split);

}  // namespace torch_train
