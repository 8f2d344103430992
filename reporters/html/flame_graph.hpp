// A differential flame graph: the new side's stacks, coloured by how each changed.
#pragma once

#include <vector>

#include "html/markup.hpp"
#include "results/profile.hpp"

namespace harness::reporters::html {

Html flame_graph(const std::vector<results::FlameNode>& nodes);

}  // namespace harness::reporters::html
