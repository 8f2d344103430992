// How the plugin and its two modules call each other. Each may have been built by another compiler,
// with another C++ library, so only C types cross. A function that returns null or HARNESS_FAILED
// has already failed or skipped the case.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>

// Exports `table`, a struct of functions, from a module.
#define TORCH_TRAIN_MODULE(name, table)                                                \
  extern "C" __attribute__((visibility("default"))) const void* torch_train_module() { \
    return &(table);                                                                   \
  }                                                                                    \
  HARNESS_PLUGIN(name, HARNESS_VERSION)

namespace torch_train {

inline constexpr int default_batch = 4;
inline constexpr int default_imgsz = 128;
inline constexpr int sample_classes = 19;
inline constexpr int ignored_label = 255;

struct ImageBatchView {
  int count;
  int side;
  std::uint8_t* images;  // count × RGB × side × side
  std::uint8_t* masks;   // count × side × side
};

// The native loader. It reads the case's parameters itself.
struct ImagesModule {
  static constexpr const char* name = "torch-images";

  bool can_load;  // false if it was built without OpenCV
  // Those of `data`.
  harness_status (*classes)(harness_context* context, int* count);
  // The batches don't depend on the workers.
  void* (*start)(harness_context* context, int workers, int prefetch);
  // The batch is valid until the next call.
  harness_status (*next)(harness_context* context, void* loader, ImageBatchView* batch);
  void (*stop)(void* loader);
  // Facts as JSON, with `loading` in them.
  const char* (*profile)(harness_context* context);
};

// What the plugin does for the LibTorch module.
struct Front {
  const ImagesModule* (*images)(harness_context* context);
  harness_status (*require_memory)(harness_context* context, double bytes, const char* what,
                                   const char* way_out);
};

struct LibTorchModule {
  static constexpr const char* name = "torch-libtorch";

  // Returns facts.hpp's Facts as JSON.
  const char* (*run)(harness_context* context, const Front* front, const char* stage);
};

inline int number_or(harness::Context& context, const char* parameter, int fallback) {
  return context.has(parameter) ? context.param<int>(parameter) : fallback;
}

}  // namespace torch_train
