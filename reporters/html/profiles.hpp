// The cases that were profiled: their samples over time, their flame graphs and their tables.
#pragma once

#include "html/breakdown.hpp"

namespace harness::reporters::html {

Html profiles(const results::Results& run, const Breakdowns& breakdowns);

}  // namespace harness::reporters::html
