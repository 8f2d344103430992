// Shuffled, augmented batches of a set of images and masks.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../libtorch/loading.hpp"
#include "augmentation.hpp"
#include "image_set.hpp"

namespace torch_train {

struct ImageRequest {
  ImageSet set;
  int batch = 1;
  int side = 1;
  std::uint32_t seed = 0;
  Augmentation augmentation;
  const char* item_range = nullptr;  // the name of a range around each sample
  bool has_transform_ranges = false;
};

struct ImageBatch {
  int count = 0;
  int side = 0;
  std::vector<std::uint8_t> images;  // count × RGB × side × side
  std::vector<std::uint8_t> masks;   // count × side × side
};

// One step of loading, and its own time for one batch.
struct LoadingCost {
  std::string step;
  harness::Seconds time{0};
};

// The batches depend on the request, and not on the workers.
std::function<ImageBatch()> start_images(const ImageRequest& request, const Loading& loading);
std::vector<LoadingCost> profile_images(const ImageRequest& request);

}  // namespace torch_train
