// What a dataset's videos are, going by some of its sequences.
#pragma once

#include <harness/plugin.hpp>

#include <vector>

#include "source.hpp"

namespace taco {

// Reports the native sizes, codecs and keyframe spacing in up to `count` sequences, spread over the
// dataset, and warns of any file in them that can't be loaded. Returns those that have no such
// file.
std::vector<const Sequence*> survey_videos(harness::State& state, const Source& source,
                                           std::size_t count);

}  // namespace taco
