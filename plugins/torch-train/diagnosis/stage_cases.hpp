// The cases of the other stages that belong with one iteration.
#pragma once

#include <string>
#include <vector>

#include "../facts.hpp"
#include "results/results.hpp"

namespace torch_train {

using harness::results::Case;

// A stage that wasn't measured is null.
struct StageCases {
  const Case* iteration = nullptr;  // it may have failed
  const Case* infer = nullptr;
  const Case* compute = nullptr;
  const Case* loss = nullptr;
  const Case* deterministic_loss = nullptr;
  std::vector<const Case*> dataloads;
  // The iteration, compute and the losses share a baseline, so their processes pair up.
  bool were_interleaved = false;
};

// One for each iteration. Its partners have the same model, device, batch and size. Of several, it
// takes the one that has most of its other parameters.
std::vector<StageCases> group_stages(const harness::results::Results& results);

// Null if the case has none of that name.
harness::value::Value parameter(const Case& result, const char* name);

double workers_of(const Case& result);

// In seconds, or 0 if it wasn't measured.
double mean_of(const Case& result);

// The batches in one of its steps.
double accumulation_of(const Case& result);

// Whether it is an iteration that ran the user's own `step`.
bool has_own_step(const Case& result);

Facts facts_of(const harness::results::Process& process);

// Those of its first process, which is the one that is profiled. Null has none.
Facts facts_of(const Case* result);

}  // namespace torch_train
