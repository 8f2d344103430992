// What a split iteration means, and what to do next.
#pragma once

#include <optional>
#include <string>

#include "split.hpp"

namespace torch_train {

const char* name_of(Part part);

// A step costs about three forward passes, since the backward pass costs two.
std::optional<harness::Seconds> predicted_by_inference(const StageCases& cases);

// It begins with compute, optimizer, loss, determinism, input, host or unclear.
std::string diagnosis_of(const StageCases& cases, const Split& split,
                         std::optional<harness::Seconds> observed, int cpus);

}  // namespace torch_train
