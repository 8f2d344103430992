#include "gate/pair.hpp"

#include <algorithm>
#include <cmath>

namespace harness::gate {

using results::Block;

double mean_of(std::span<const Block> blocks, std::span<const Block> others) {
  double total = 0;
  double samples = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    const bool can_correct = i < others.size() && others[i].own_mean;
    const Seconds mean = can_correct ? block.own_mean.value_or(block.mean) : block.mean;
    total += mean.count() * static_cast<double>(block.samples);
    samples += static_cast<double>(block.samples);
  }
  return total / samples;
}

results::PairFigures times_of(std::span<const Block> before, std::span<const Block> after) {
  const auto fastest = [](const Block& block, const Block& neighbour) {
    return (neighbour.own_fastest ? block.own_fastest.value_or(block.fastest) : block.fastest)
        .count();
  };
  std::vector<double> base, changed, ratios;
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    base.push_back(fastest(before[i], after[i]));
    changed.push_back(fastest(after[i], before[i]));
    if (base[i] > 0 && changed[i] > 0) ratios.push_back(std::log(changed[i] / base[i]));
  }
  const double typical = stats::median(base);
  return {typical,
          ratios.size() == base.size() ? typical * std::exp(stats::median(ratios))
                                       : stats::median(changed),
          mean_of(before, after), mean_of(after, before)};
}

results::PairFigures latencies_of(const results::Process& before, const results::Process& after) {
  return {stats::median(before.samples), stats::median(after.samples), stats::mean(before.samples),
          stats::mean(after.samples)};
}

bool is_undisturbed(std::span<const Block> before, std::span<const Block> after) {
  const std::size_t count = std::min(before.size(), after.size());
  std::size_t known = 0;
  for (std::size_t i = 0; i < count; ++i)
    known += before[i].own_fastest && after[i].own_fastest ? 1 : 0;
  return 2 * known > count;
}

results::PairFigures peaks_of(const results::Outcome& before, const results::Outcome& after) {
  const auto peak_of = [&](const results::Outcome& side) {
    if (before.peaks.empty() || after.peaks.empty())
      return static_cast<double>(side.process.peak_memory.count);
    const std::uint64_t calls = std::min(before.peaks.back().calls, after.peaks.back().calls);
    const auto reading =
        std::ranges::lower_bound(side.peaks, calls, {}, &results::PeakAfter::calls);
    return static_cast<double>(reading->peak.count);
  };
  return {peak_of(before), peak_of(after)};
}

}  // namespace harness::gate
