// Counts what a model is made of, and how much arithmetic it does.
#pragma once

#include "trainer.hpp"

namespace torch_train {

void overview(harness::State& state, Trainer& trainer);

}  // namespace torch_train
