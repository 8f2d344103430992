// Flame graphs, with the callees below their callers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "html/markup.hpp"
#include "results/profile.hpp"

namespace harness::reporters::html {

// The new side's stacks, coloured by how each changed.
Html differential_flame_graph(const std::vector<results::FlameNode>& nodes);

// One profile's stacks. `colour_of` gives the class of an outermost frame, and of all under it.
Html flame_graph(const results::Profile& profile,
                 const std::function<std::string(const std::string&)>& colour_of);

}  // namespace harness::reporters::html
