#pragma once

#include <opencv2/core/mat.hpp>

#include "image_set.hpp"

namespace torch_train {

// A PNG's values, one byte each, before the set's mapping. Throws harness::Error if it can't be
// read, or if a value maps to no class. Its size is left to the PixelLimit.
cv::Mat read_mask(const std::filesystem::path& file, const ImageSet& set);

}  // namespace torch_train
