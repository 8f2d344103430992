// Writes samples out, so that they can be looked at or compared with another loader's.
#pragma once

#include <filesystem>

#include "dataset/loader.hpp"

namespace taco {

// The folder gets sample.json, and for each camera its frames, K, [R|T] and any masks as .npy.
void save_sample(const std::filesystem::path& folder, const Sample& sample, const Loading& loading);

}  // namespace taco
