// Tries what re-encoding the dataset for this loader would gain and cost.
#pragma once

#include <harness/plugin.hpp>

#include "source.hpp"

namespace taco {

// Re-encodes one sequence at the output size in a scratch folder, loads the same samples from both,
// and reports them. The folder is then removed.
void try_reencoding(harness::State& state, const Source& source, const Sampler& sampler,
                    const Sequence& sequence);

}  // namespace taco
