// Choosing each layer's kernel by timing the variants on the device.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/executable.hpp"

namespace onnx_gpu {

using Choices = std::map<const Instruction*, std::string>;
using Prepare = std::function<std::unique_ptr<Executable>(const PlanOptions&)>;

// The nodes for which another variant than the rule's is faster. They are read from `folder` if
// this device has been tuned for the same plan, and are kept there otherwise.
Choices tune(const Program& program, const PlanOptions& options, const std::vector<Tensor>& inputs,
             const Prepare& prepare, const std::filesystem::path& folder);

}  // namespace onnx_gpu
