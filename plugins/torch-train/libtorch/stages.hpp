// The benchmarks. Each adds one thing to the one before, so their differences say what costs.
#pragma once

#include <harness/plugin.hpp>

#include "trainer.hpp"

namespace torch_train {

void infer(harness::State& state, Trainer& trainer);
void compute(harness::State& state, Trainer& trainer);
void loss(harness::State& state, Trainer& trainer);
void dataload(harness::State& state, Trainer& trainer);
void iteration(harness::State& state, Trainer& trainer);

// The first two, on a batch that is given.
void time_inference(harness::State& state, Trainer& trainer, const Batch& batch);
void time_compute(harness::State& state, Trainer& trainer, const Batch& batch, int accumulate);

Batch example_of(Trainer& trainer);

}  // namespace torch_train
