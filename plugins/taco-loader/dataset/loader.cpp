#include "loader.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <mutex>

#include "executor/parallel_for.hpp"
#include "lru_cache.hpp"
#include "ranges/range_if.hpp"
#include "video/rgb_converter.hpp"
#include "video/video_reader.hpp"

namespace taco {
namespace {

using harness::in_range_if;

constexpr std::size_t calibrations_kept = 128;

}  // namespace

struct Loader::Caches {
  // What one thread needs to decode a view.
  struct Workbench {
    Decoders decoders;
    RgbConverter converter;
  };

  // Fresh memory for each sample would cost as much in page faults as MPEG-4 does to decode.
  Owned<AVBufferPool> buffers;
  LruCache<Calibration> calibrations{calibrations_kept};
  std::mutex mutex;
  std::vector<std::unique_ptr<Workbench>> idle;

  std::unique_ptr<Workbench> take_workbench() {
    const std::scoped_lock lock(mutex);
    if (idle.empty()) return std::make_unique<Workbench>();
    std::unique_ptr<Workbench> workbench = std::move(idle.back());
    idle.pop_back();
    return workbench;
  }

  void put_back(std::unique_ptr<Workbench> workbench) {
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(workbench));
  }
};

std::size_t Sample::frames_decoded() const {
  std::size_t frames = 0;
  for (const View& view : views) frames += view.frames_decoded;
  return frames;
}

Loader::Loader(const Dataset& dataset, const Loading& loading)
    : dataset_(dataset), loading_(loading) {
  clear_caches();
}

Loader::~Loader() = default;

void Loader::clear_caches() {
  const std::size_t bytes = loading_.shape.frames() * loading_.size.rgb_bytes();
  caches_ = std::make_unique<Caches>();
  caches_->buffers = own(av_buffer_pool_init(bytes, allocate_pixels));
}

Sample Loader::load(const Draw& draw) const {
  const Shape& shape = loading_.shape;
  const Sequence& sequence = *draw.sequence;
  Sample sample{draw, std::vector<View>(shape.views()),
                own(av_buffer_pool_get(caches_->buffers.get()))};

  in_range_if(loading_.has_ranges, "calibration", [&] {
    const auto calibration = caches_->calibrations.get(
        sequence.calibration, [&] { return Calibration(dataset_.calibration(sequence)); });
    for (std::size_t i = 0; i < shape.views(); ++i)
      sample.views[i].camera =
          calibration->camera(sequence.cameras[draw.cameras[i]], loading_.size);
  });

  std::uint8_t* free = sample.buffer->data;
  for (std::size_t i = 0; i < shape.views(); ++i) {
    const std::size_t frames = i < shape.context_views ? shape.past : shape.span();
    sample.views[i].frames = {free, frames * loading_.size.rgb_bytes()};
    free += sample.views[i].frames.size();
  }
  harness::parallel_for(shape.views(), loading_.threads, [&](std::size_t turn) {
    const std::size_t i =
        shape.views() - 1 - turn;  // the longer views first, so threads end together
    load_frames(draw, i, sample.views[i]);
    if (!shape.has_masks || i >= shape.context_views) return;
    sample.views[i].masks = in_range_if(loading_.has_ranges, "masks", [&] {
      return read_masks(dataset_.masks(sequence, draw.cameras[i]), draw.start, shape.past,
                        loading_.size);
    });
  });
  return sample;
}

void Loader::load_frames(const Draw& draw, std::size_t index, View& view) const {
  const std::size_t bytes = loading_.size.rgb_bytes();
  const std::size_t frames = view.frames.size() / bytes;
  auto workbench = caches_->take_workbench();
  std::unique_ptr<VideoReader> reader;
  try {
    in_range_if(loading_.has_ranges, "open and seek", [&] {
      Demuxer source(dataset_.video(*draw.sequence, draw.cameras[index]), false);
      reader = std::make_unique<VideoReader>(std::move(source), workbench->decoders);
      reader->seek(draw.start, frames);
    });
    for (std::size_t i = 0; i < frames; ++i) {
      const AVFrame* const frame =
          in_range_if(loading_.has_ranges, "decode", [&] { return &reader->next(); });
      in_range_if(loading_.has_ranges, "resize and colour", [&] {
        workbench->converter.convert(*frame, reader->source().orientation(), loading_.size,
                                     view.frames.subspan(i * bytes, bytes));
      });
    }
  } catch (const harness::Error& error) {
    throw harness::Error(fmt::format(
        "{}. The sample needs its frames {} to {}, of the {} that line {} of the CSV gives it.",
        error.what(), draw.start, draw.start + frames - 1, draw.sequence->frames,
        draw.sequence->line));
  }
  view.frames_decoded = reader->frames_decoded();
  in_range_if(loading_.has_ranges, "open and seek", [&] { reader.reset(); });
  caches_->put_back(std::move(workbench));
}

std::vector<std::filesystem::path> Loader::files_of(const Draw& draw) const {
  std::vector<std::filesystem::path> files{dataset_.calibration(*draw.sequence)};
  for (std::size_t i = 0; i < draw.cameras.size(); ++i) {
    files.push_back(dataset_.video(*draw.sequence, draw.cameras[i]));
    if (loading_.shape.has_masks && i < loading_.shape.context_views)
      files.push_back(dataset_.masks(*draw.sequence, draw.cameras[i]));
  }
  return files;
}

}  // namespace taco
