// A camera's segmentation masks: an .npy of (masks, height, width), one for every fifth frame.
#pragma once

#include <filesystem>
#include <vector>

#include "npy/npy.hpp"
#include "video/geometry.hpp"

namespace taco {

// One for each frame. The labels keep the file's type, in native byte order.
struct Masks {
  harness::npy::Type type{};
  std::vector<std::byte> labels;
};

// Frame f has mask min(round(f / 5), last), resized to `size` by the nearest pixel. Throws
// harness::Error.
Masks read_masks(const std::filesystem::path& file, std::size_t first_frame, std::size_t frames,
                 Size size);

}  // namespace taco
