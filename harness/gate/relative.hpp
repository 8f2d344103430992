// A case's time over its baseline's, from replicates in which the two took turns at blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "results/metrics.hpp"

namespace harness::gate {

class Ratios {
 public:
  // Adds a replicate, unless a time is 0. Where each sample does different work, only the means can
  // be compared. `is_long` says that both made a long run.
  void add(std::span<const results::Block> baseline, std::span<const results::Block> own,
           bool work_varies, bool is_long = false);

  // Nothing before the first replicate.
  [[nodiscard]] std::optional<results::Relative> relative_to(const std::string& baseline) const;

  // How many times too wide the interval is, for the precision or to decide a budget.
  [[nodiscard]] double shortfall(Ratio precision, std::span<const results::Budget> budgets) const;

  // Reasons not to trust the ratio: an interval wider than `tolerated`, a mean that tells another
  // story, or a budget that is kept only by an estimate.
  [[nodiscard]] std::vector<results::Finding> warnings(
      Ratio tolerated, std::span<const results::Budget> budgets) const;

 private:
  // Logarithms, one for each replicate.
  std::vector<double> typical_;
  std::vector<double> mean_;
  std::optional<double> long_mean_;
};

}  // namespace harness::gate
