// A segmentation dataset, as its data.yaml describes it.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "../libtorch/interface.hpp"

namespace torch_train {

struct ImageSet {
  std::filesystem::path file;
  std::vector<std::filesystem::path> train;  // folders, or text files that list images
  std::string masks_dir = "masks";
  int classes = 0;
  std::array<std::uint8_t, 256> label_of{};  // by the value in a mask
};

struct ImageFiles {
  std::filesystem::path image, mask;
};

// Both throw harness::Error, which names the file at fault.
ImageSet read_image_set(const std::filesystem::path& file);
std::vector<ImageFiles> list_files(const ImageSet& set);

// As ImagesModule::classes.
harness_status count_classes(harness_context* context, int* count);

}  // namespace torch_train
