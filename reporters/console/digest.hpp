// A run's notes, cut down to what fits a screen.
#pragma once

#include <vector>

#include "support/notes.hpp"

namespace harness::reporters {

// Notes that say the same become one, which names their subjects. An output that has been shown is
// not shown again.
std::vector<Note> without_repeats(const std::vector<Note>& notes);

// Where several cases or the machine are noisy, one statement stands for their warnings.
std::vector<Note> with_noise_summed_up(std::vector<Note> notes, const results::Results& run);

}  // namespace harness::reporters
