// The op behind a part of the iteration, from the tables that `profile: true` adds.
#pragma once

#include <optional>
#include <string>

#include "split.hpp"

namespace torch_train {

// As in "aten::bincount (loss, shapes [1024]), at 3 ms". Nothing if the cases weren't profiled.
std::optional<std::string> find_culprit(const StageCases& cases, Part part);

}  // namespace torch_train
