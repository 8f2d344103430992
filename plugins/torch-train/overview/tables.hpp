// The overview's sections.
#pragma once

#include <harness/plugin.hpp>

#include <vector>

#include "overview.hpp"

namespace torch_train {

harness::Table parameter_table(const std::vector<ParameterFacts>& parameters, bool with_statistics);

// A row for each module, indented under its parent, with the shapes of its own parameters.
harness::Table shape_tree(const std::vector<ParameterFacts>& parameters);

// The passes are in FLOPs. Each module's includes its children's. `order` has the names of the
// parameters.
harness::Table flops_by_module(const Passes& passes, std::size_t depth,
                               const std::vector<ParameterFacts>& order);
harness::Table flops_by_op(const Passes& passes);

}  // namespace torch_train
