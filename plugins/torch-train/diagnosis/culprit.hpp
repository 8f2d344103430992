// The op behind a part of the iteration, from what `profile: true` records.
#pragma once

#include <optional>
#include <string>

#include "split.hpp"

namespace torch_train {

// As in "aten::bincount (loss, shapes [1024]), at 3 ms". Nothing if the cases weren't profiled.
std::optional<std::string> find_culprit(const StageCases& cases, const Split& split, Part part);

}  // namespace torch_train
