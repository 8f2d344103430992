#include "experiment/block_plan.hpp"

#include <algorithm>
#include <cmath>

#include "gate/sequential.hpp"

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t min_blocks = 4;

// After a switch, the first calls find the caches full of the other side's data.
constexpr Seconds rewarm_time = 4ms;

// A block is short beside a machine's changes of pace, yet has several samples to choose from.
constexpr Seconds shortest_block = 8ms;
constexpr Seconds longest_block = 100ms;
constexpr double usual_samples = 8;
constexpr double max_samples = 200;

std::uint64_t whole(double count) {
  return static_cast<std::uint64_t>(std::clamp(count, 1.0, max_samples));
}

}  // namespace

// Pairs tell more than blocks do, so a pair lasts only as long as it took to start.
BlockPlan::BlockPlan(results::Count samples, Seconds max_time, Seconds start_up, std::uint64_t seed)
    : samples_(samples),
      length_(std::min(start_up, max_time / (gate::min_pairs + 1))),
      random_(seed) {}

std::optional<protocol::Request> BlockPlan::next(std::optional<Seconds> sample_cost,
                                                 Seconds elapsed) {
  const bool is_balanced = blocks_ >= min_blocks && blocks_ % 2 == 0;
  if (samples_.fixed ? taken_ == *samples_.fixed : is_balanced && elapsed >= length_)
    return std::nullopt;

  const Seconds cost = std::max<Seconds>(sample_cost.value_or(longest_block), 1ns);
  std::uint64_t samples =
      whole(std::clamp(usual_samples, shortest_block / cost, longest_block / cost));
  if (const auto total = samples_.fixed)
    samples = std::min({samples, (*total + min_blocks - 1) / min_blocks, *total - taken_});
  // It varies, or a stall that comes every so many calls could always fall among the untimed ones.
  const std::uint64_t rewarm = whole(std::ceil(rewarm_time / cost)) + (random_() % 2);
  ++blocks_;
  taken_ += samples;
  return protocol::Request{protocol::Action::block, rewarm, samples};
}

}  // namespace harness::experiment
