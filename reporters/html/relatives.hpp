// Each case's ratio to its baseline, with its interval, on one scale.
#pragma once

#include "html/markup.hpp"
#include "results/results.hpp"

namespace harness::reporters::html {

// Empty if no case has a baseline.
Html relatives(const results::Results& run);

}  // namespace harness::reporters::html
