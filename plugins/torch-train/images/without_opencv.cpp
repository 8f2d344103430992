// The module where OpenCV is missing: it still reads a data.yaml for its classes.
#include "image_set.hpp"

namespace torch_train {
namespace {

template <class Result, class... Rest>
Result* skip_loading(harness_context* context, Rest... /*unused*/) {
  harness::detail::host->skip(
      context, "torch-images was left out of the build: it needs OpenCV 4.5 or later and libpng");
  return nullptr;
}

constexpr ImagesModule table{.can_load = false,
                             .classes = count_classes,
                             .start = skip_loading<void, int, int>,
                             .profile = skip_loading<const char>};

}  // namespace
}  // namespace torch_train

TORCH_TRAIN_MODULE("torch-images", torch_train::table);
