// What one pair of processes says. Their blocks were taken in turn, and each has at least one.
#pragma once

#include <optional>
#include <span>

#include "results/comparison.hpp"

namespace harness::gate {

// The mean time of blocks that took turns with `others`. Other processes' time comes off a block
// only if it can come off its neighbour too.
double mean_of(std::span<const results::Block> blocks, std::span<const results::Block> others);

// Noise only ever adds time, so the typical time goes by each block's fastest sample, and its ratio
// is the median of those of neighbouring blocks.
results::PairFigures times_of(std::span<const results::Block> before,
                              std::span<const results::Block> after);

// Whether most of those fastest samples are known to be free of other processes' time.
bool is_undisturbed(std::span<const results::Block> before, std::span<const results::Block> after);

// The two peaks after the most calls that both sides made, since a leak grows with the calls.
results::PairFigures peaks_of(const results::Outcome& before, const results::Outcome& after);

// Under a rate, where a block's fastest sample is only a call that found no queue.
results::PairFigures latencies_of(const results::Process& before, const results::Process& after);

}  // namespace harness::gate
