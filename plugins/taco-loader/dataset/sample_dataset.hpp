// The dataset that is loaded when the user gives none.
#pragma once

#include <filesystem>

namespace taco {

// Three sequences of 48 frames in TACO's layout, from 12 cameras of two sizes, with calibration and
// masks. A fourth row lists no videos, as some of TACO's don't.
void write_sample_dataset(const std::filesystem::path& root);

}  // namespace taco
