#include "gate/moved_ranges.hpp"

#include <algorithm>

namespace harness::gate {
namespace {

using results::RangeTimes;

// Ranges are collected after the interleaved blocks, one side at a time. So that drift between
// the two doesn't count, a pair's are taken as shares of its own `times`.
std::vector<double> times_in(const results::Range& wanted, const results::Case& result,
                             const std::vector<double>* times, Basis basis) {
  std::vector<double> values;
  for (const results::Process& process : result.processes) {
    if (times != nullptr && (process.is_long == true || values.size() == times->size())) continue;
    const auto found = std::ranges::find(process.ranges, wanted.times.path, &RangeTimes::path);
    const RangeTimes range = found == process.ranges.end() ? RangeTimes{} : *found;
    const Ratio share = basis == Basis::value ? range.median_share : range.share;
    values.push_back(times == nullptr ? range.mean.count()
                                      : share.fraction * (*times)[values.size()]);
  }
  return values;
}

}  // namespace

// They explain a verdict and don't make one, so a plain 95% interval will do.
std::vector<results::RangeChange> moved_ranges(const results::Case& was, const results::Case& is,
                                               const Sides& whole, Basis basis, Ratio threshold) {
  std::vector<results::RangeChange> moved;
  if (basis == Basis::long_run) return moved;  // too few calls have their ranges collected
  for (const results::Range& range : is.ranges) {
    const Sides sides{times_in(range, was, whole.paired ? &whole.before : nullptr, basis),
                      times_in(range, is, whole.paired ? &whole.after : nullptr, basis),
                      whole.paired};
    if (judge(sides, {0.95, whole.paired ? threshold : Ratio{0}}).is_change())
      moved.push_back({range.name, estimate(sides, 0.95)});
  }
  std::ranges::stable_sort(moved, {}, [](const results::RangeChange& range) {
    return range.change.before.value_or(0) - range.change.after.value_or(0);
  });
  return moved;
}

}  // namespace harness::gate
