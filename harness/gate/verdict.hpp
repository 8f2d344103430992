// From two sides' values, one for each process, to a verdict.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/comparison.hpp"

namespace harness::gate {

// The chance that any interval of a comparison lies wholly above the truth. It is split over all
// the tests made.
inline constexpr double interval_error_rate = 0.01;

// Of each two-sided interval, when there are this many tests.
double confidence_for(double tests);

struct Sides {
  std::vector<double> before;
  std::vector<double> after;
  bool paired = false;  // each value was measured together with its like on the other side
};

// The ratio, with a t interval on the logarithms: of the geometric means, or the trimmed mean of
// the pairs' ratios. If a value isn't positive it goes by differences, and from a base of 0 or less
// there is no ratio.
results::Change estimate(const Sides& sides, double confidence);

// What a verdict can rest on. A typical time misses a stall on every tenth call, which the mean
// has, and a short process ends before a stall on every thousandth.
enum class Basis : std::uint8_t { value, mean, long_run };

// One metric. Those that it lacks are empty.
struct Figures {
  Sides value, mean, long_run;

  [[nodiscard]] const Sides& of(Basis basis) const;
};

struct Standard {
  double confidence = 0;
  Ratio threshold;
  results::Better better = results::Better::lower;
};

struct Judgement {
  results::Verdict verdict = results::Verdict::inconclusive;
  std::string reason;
  Basis basis = Basis::value;
  // For `inconclusive`: the values on each side that would settle it four times in five. It is
  // infinite if no likely number would, and unset if that can't be told.
  std::optional<double> needed;

  [[nodiscard]] bool is_change() const {
    return verdict == results::Verdict::slower || verdict == results::Verdict::faster;
  }
};

// `same` needs the whole interval within the threshold. For pairs, `slower` and `faster` need an
// interval that excludes no change and an estimate beyond the threshold. Stored runs differ by
// drift that no interval sees, so theirs must be wholly beyond it, or the runs far apart.
Judgement judge(const Sides& sides, const Standard& standard);

// Any basis can make it `slower`. It is neither `same` nor `faster` while the estimate of any is
// worse than the threshold allows.
Judgement judge(const Figures& figures, const Standard& standard);

}  // namespace harness::gate
