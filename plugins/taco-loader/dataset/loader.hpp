// Turns a draw into a sample.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "calibration.hpp"
#include "masks.hpp"
#include "sampler.hpp"
#include "video/ffmpeg.hpp"

namespace taco {

struct View {
  std::span<std::uint8_t> frames;  // (frames, height, width, 3), in the sample's buffer
  Camera camera;
  std::optional<Masks> masks;      // of a context view
  std::size_t frames_decoded = 0;  // with the run-up from a keyframe
};

struct Sample {
  Draw draw;
  std::vector<View> views;  // as the draw's cameras
  Owned<AVBufferRef> buffer;

  [[nodiscard]] std::size_t frames_decoded() const;
};

struct Loading {
  Shape shape;
  Size size{512, 376};
  std::size_t threads = 1;  // that share one sample's cameras
  bool has_ranges = false;
};

class Loader {
 public:
  // `dataset` must outlive this.
  Loader(const Dataset& dataset, const Loading& loading);
  ~Loader();

  // For any number of threads at once. Throws harness::Error.
  [[nodiscard]] Sample load(const Draw& draw) const;

  // Those that load() reads.
  [[nodiscard]] std::vector<std::filesystem::path> files_of(const Draw& draw) const;

  // Forgets calibrations, decoders, scalers and buffers. Nothing may be loading.
  void clear_caches();

 private:
  struct Caches;

  void load_frames(const Draw& draw, std::size_t index, View& view) const;

  const Dataset& dataset_;
  Loading loading_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace taco
