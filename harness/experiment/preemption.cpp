#include "experiment/preemption.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace harness::experiment {
namespace {

constexpr double uninterrupted_from = 0.98;  // a sample's CPU time over its time

// Among its fastest samples, a body that computes has had much the same CPU time in each.
bool watches_a_clock(stats::Values own, stats::Values wall) {
  constexpr double as_fast_within = 1.005;
  constexpr double steady_within = 0.03;
  std::vector<std::pair<double, double>> samples;
  samples.reserve(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) samples.emplace_back(wall[i], own[i]);
  std::ranges::sort(samples);
  std::size_t count = std::max<std::size_t>(2, samples.size() / 3);
  while (count < samples.size() && samples[count].first <= as_fast_within * samples[0].first)
    ++count;
  samples.resize(count);
  const auto [least, most] = std::ranges::minmax(samples | std::views::values);
  return std::log(most / least) >
         std::max(steady_within, 3 * std::log(samples.back().first / samples[0].first));
}

}  // namespace

void discount_preemption(std::span<results::Block> blocks,
                         std::span<const std::vector<double>> on_cpu, stats::Values samples) {
  std::vector<double> all_own, all_wall;
  std::size_t start = 0;
  for (std::size_t i = 0; i < blocks.size() && start + blocks[i].samples <= samples.size(); ++i) {
    for (std::size_t k = 0; k < on_cpu[i].size(); ++k) {
      all_wall.push_back(samples[start + k]);
      all_own.push_back(std::min(on_cpu[i][k], all_wall.back()));
    }
    start += blocks[i].samples;
  }
  const bool computes = all_own.size() > 2 && !watches_a_clock(all_own, all_wall);

  start = 0;
  for (std::size_t i = 0; i < blocks.size() && start < all_own.size(); ++i) {
    results::Block& block = blocks[i];
    if (on_cpu[i].empty()) continue;
    const stats::Values own = stats::Values(all_own).subspan(start, block.samples);
    bool has_clean = false;
    for (const double time : own) has_clean |= time >= uninterrupted_from * all_wall[start++];
    if (has_clean) {
      block.own_fastest = block.fastest;
    } else if (computes) {
      block.own_fastest = Seconds(std::ranges::min(own));
    }
    const double least = block.own_fastest.value_or(block.fastest).count();
    double total = 0;
    for (const double time : own) total += std::max(time, least);
    block.own_mean = Seconds(total / static_cast<double>(own.size()));
  }
}

}  // namespace harness::experiment
