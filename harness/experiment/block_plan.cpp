#include "experiment/block_plan.hpp"

#include <algorithm>
#include <cmath>

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t min_blocks = 4;
constexpr std::uint64_t long_run_blocks = 22;

// After a switch, the first calls find the caches full of another arm's data.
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

std::optional<protocol::Request> BlockPlan::next(std::optional<Seconds> sample_cost,
                                                 Seconds elapsed, Seconds own, Random& random) {
  if (quota_.calls > 0) {
    // No call is left untimed between its blocks, since that could be the one that stalls.
    if (taken_ >= quota_.calls || (blocks_++ > 0 && elapsed >= quota_.length)) return std::nullopt;
    const std::uint64_t calls = (quota_.calls + long_run_blocks - 1) / long_run_blocks;
    taken_ += calls;
    return protocol::Request{
        .action = protocol::Action::block, .calls = calls, .from_call = quota_.from_call};
  }
  if (const auto span = quota_.span; span && !quota_.samples) {
    if (blocks_++ > 0 && own >= *span) return std::nullopt;
    return protocol::Request{.action = protocol::Action::block,
                             .span = std::min(*span / min_blocks, *span - own)};
  }
  const bool is_balanced = blocks_ >= min_blocks && blocks_ % 2 == 0;
  if (is_balanced && own >= quota_.samples_fit_in) return std::nullopt;
  if (quota_.samples ? taken_ == *quota_.samples : is_balanced && elapsed >= quota_.length)
    return std::nullopt;

  const Seconds cost = std::max<Seconds>(sample_cost.value_or(longest_block), 1ns);
  std::uint64_t samples =
      whole(std::clamp(usual_samples, shortest_block / cost, longest_block / cost));
  if (const auto total = quota_.samples)
    samples = std::min({samples, (*total + min_blocks - 1) / min_blocks, *total - taken_});
  // It varies, or a stall that comes every so many calls could always fall among the untimed ones.
  const std::uint64_t rewarm = whole(std::ceil(rewarm_time / cost)) + (random() % 2);
  ++blocks_;
  taken_ += samples;
  return protocol::Request{protocol::Action::block, cost < quota_.rewarms_below ? rewarm : 0,
                           samples};
}

}  // namespace harness::experiment
