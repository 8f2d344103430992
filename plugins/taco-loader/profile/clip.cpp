#include <fmt/format.h>

#include <algorithm>

#include "benchmarks.hpp"
#include "memory/memory.hpp"
#include "sample_cache/sample_cache.hpp"
#include "source.hpp"
#include "video/rgb_converter.hpp"
#include "video/sample_video.hpp"
#include "video/video_reader.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t default_frames = 12;

fs::path video_of(harness::State& state, const std::optional<Location>& location) {
  if (fs::path video = state.path("video"); !video.empty()) return video;
  if (location) {
    const Shape one_frame{.context_views = 1, .target_views = 0, .past = 1, .future = 0};
    const Dataset dataset =
        index_dataset(location->root, location->csv, one_frame, Calibrated::any);
    require_rows(dataset, *location);
    return dataset.video(dataset.sequences.front(), 0);
  }
  state.mark_sample("a generated 512x376 video; set 'video' to time your own");
  return harness::samples::cached("clip-1.mp4", write_sample_video);
}

fs::path save_of(harness::State& state, const fs::path& video,
                 const std::optional<Location>& location) {
  fs::path save = state.path("save");
  std::error_code absent;
  if (fs::equivalent(save, video, absent))
    throw harness::Error("'save' is the video itself; name an .npy file");
  return location && !save.empty() ? outside(location->root, save, "save") : save;
}

std::size_t frames_of(harness::State& state, const VideoReader& reader, std::size_t start) {
  const std::size_t available = reader.frame_count() - std::min(start, reader.frame_count());
  const std::size_t frames = state.has("frames")
                                 ? state.param<std::size_t>("frames")
                                 : std::clamp<std::size_t>(available, 1, default_frames);
  if (frames <= available) return frames;
  throw harness::Error(
      fmt::format("{} has {} frames, too few for {} from frame {}; lower 'start' or 'frames'",
                  reader.source().file().string(), reader.frame_count(), frames, start));
}

}  // namespace

void clip(harness::State& state) {
  av_log_set_level(AV_LOG_ERROR);
  const std::optional<Location> location = location_of(state);
  const fs::path video = video_of(state, location);
  const fs::path save = save_of(state, video, location);
  Decoders decoders(state.serial() ? 1 : std::max(state.threads(), 1));
  VideoReader reader(Demuxer(video, true), decoders);
  const auto start = state.param<std::size_t>("start");
  const std::size_t frames = frames_of(state, reader, start);

  const AVCodecParameters& stream = reader.source().parameters();
  const Orientation orientation = reader.source().orientation();
  // A stream may change its size. Like the ffmpeg program, this keeps the first.
  reader.seek(0, 1);
  const Size stored{reader.peek().width, reader.peek().height};
  state.section(harness::KeyValues("Video")
                    .add("codec", avcodec_get_name(stream.codec_id))
                    .add("size", stored.text())
                    .add("frames", reader.frame_count())
                    .add("keyframes", reader.index().keyframe_count()));
  state.counter("frames", frames);
  state.throughput("fps", frames);
  if (state.has("samples")) state.total_samples(state.param<std::uint64_t>("samples"));

  const Size size = state.has("resolution") ? resolution_of(state) : orientation.turned(stored);
  if (!save.empty()) {
    harness::memory::require(static_cast<double>(frames * size.rgb_bytes()), "the frames to 'save'",
                             "lower 'frames' or 'resolution'");
  }
  RgbConverter converter;
  Owned<AVBufferRef> rgb;
  const auto decode = [&]() -> const AVFrame& {
    const harness::Range range("decode");
    return reader.next();
  };
  const auto load = [&](std::size_t frames_kept) {
    {
      const harness::Range range("seek");
      reader.seek(start, frames);
      reader.peek();
    }
    const std::size_t bytes = size.rgb_bytes();
    if (!rgb || rgb->size != frames_kept * bytes) rgb = own(allocate_pixels(frames_kept * bytes));
    for (std::size_t i = 0; i < frames; ++i) {
      const AVFrame& frame = decode();
      const harness::Range range("colour");
      converter.convert(frame, orientation, size, {rgb->data + ((i % frames_kept) * bytes), bytes});
    }
    return size;
  };
  state.measure([&] { return load(1); });
  if (state.iterations_before() > 0) return;

  const std::size_t decoded_before = reader.frames_decoded();
  const auto [width, height] = load(save.empty() ? 1 : frames);
  state.counter("frames_decoded", reader.frames_decoded() - decoded_before);
  if (save.empty()) return;
  harness::npy::write(save, {'u', 1}, {static_cast<std::int64_t>(frames), height, width, 3},
                      std::as_bytes(std::span(rgb->data, rgb->size)));
}

}  // namespace taco
