// The native loader, behind the module's interface.
#include "../libtorch/annotation.hpp"
#include "loader.hpp"
#include "memory/memory.hpp"
#include "sample.hpp"
#include "sample_cache/sample_cache.hpp"

namespace torch_train {
namespace {

using harness::detail::guard;

struct Started {
  std::function<ImageBatch()> next;
  ImageBatch last;
};

ImageRequest request_of(harness_context* context) {
  harness::State state(context);
  std::filesystem::path data = state.path("data");
  if (data.empty()) {
    state.mark_sample("generated images and masks; set 'data' and 'model' to time your own");
    data = harness::samples::cached("segmentation-1", write_sample_images) / "data.yaml";
  }
  const Annotation annotation = read_annotation(state.param("annotate"));
  const char* item_range = annotation.method_names ? "ImageSet.sample" : "ImageSet";
  // Only the stages that time the loader declare it.
  const harness_value* const augment = harness::detail::host->param(context, "augment");
  return {.set = read_image_set(data),
          .batch = number_or(state, "batch", default_batch),
          .side = number_or(state, "imgsz", default_imgsz),
          .seed = state.param<std::uint32_t>("seed"),
          .augmentation =
              augment == nullptr ? Augmentation{} : read_augmentation(harness::Value(augment)),
          .item_range = annotation.dataset ? item_range : nullptr,
          .has_transform_ranges = annotation.transforms};
}

void* start_loader(harness_context* context, int workers, int prefetch) {
  Started* started = nullptr;
  guard(context, [&] {
    constexpr double bytes_a_pixel = 4;  // RGB and a label
    const ImageRequest request = request_of(context);
    harness::memory::require(
        bytes_a_pixel * request.side * request.side * request.batch * ((workers * prefetch) + 1),
        "the loader's batches", "lower 'batch', 'imgsz', 'workers' or 'prefetch'");
    started = new Started{start_images(request, {workers, prefetch})};
  });
  return started;
}

harness_status next_batch(harness_context* context, void* loader, ImageBatchView* view) {
  return guard(context, [&] {
    auto& [next, last] = *static_cast<Started*>(loader);
    last = next();
    *view = {last.count, last.side, last.images.data(), last.masks.data()};
  });
}

const char* profile_loader(harness_context* context) {
  static std::string json;
  const harness_status status = guard(context, [&] {
    const std::vector<LoadingCost> costs = profile_images(request_of(context));
    harness::Seconds total{0};
    for (const LoadingCost& cost : costs) total += cost.time;
    std::vector<harness::Fields> steps;
    steps.reserve(costs.size());
    for (const auto& [step, time] : costs)
      steps.push_back({{"name", step}, {"seconds", time.count()}, {"share", time / total}});
    json = harness::Datum(harness::Fields{{"loading", steps}}).json();
  });
  return status == HARNESS_OK ? json.c_str() : nullptr;
}

constexpr ImagesModule table{.can_load = true,
                             .classes = count_classes,
                             .start = start_loader,
                             .next = next_batch,
                             .stop = [](void* loader) { delete static_cast<Started*>(loader); },
                             .profile = profile_loader};

}  // namespace
}  // namespace torch_train

TORCH_TRAIN_MODULE("torch-images", torch_train::table);
