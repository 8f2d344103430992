#include "survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "video/video_reader.hpp"

namespace taco {
namespace {

struct SizeTally {
  std::set<std::string> cameras;
  std::size_t videos = 0;
};

struct CodecTally {
  std::size_t videos = 0;
  std::size_t frames = 0;
  std::size_t keyframes = 0;
  std::size_t longest_gap = 0;
  bool has_b_frames = false;
};

class Survey {
 public:
  explicit Survey(const Source& source) : source_(source) {}

  // False if some of it can't be loaded.
  bool add(const Sequence& sequence) {
    const std::size_t faults_before = faults_.size();
    for (std::size_t camera = 0; camera < sequence.cameras.size(); ++camera)
      attempt([&] { add_video(sequence, camera); });
    attempt([&] {
      const Calibration calibration(source_.dataset.calibration(sequence));
      for (const std::string& camera : sequence.cameras)
        harness::keep(calibration.camera(camera, source_.loading.size));
    });
    return faults_.size() == faults_before;
  }

  void report(harness::State& state) const {
    harness::Table sizes("Native sizes", {"Size", "Cameras", "Videos looked at"});
    for (const auto& [size, tally] : sizes_)
      sizes.row({size.text(), tally.cameras.size(), tally.videos});
    state.section(sizes);

    harness::Table codecs("Codecs", {"Codec",
                                     "Pixel format",
                                     "B-frames",
                                     "Videos looked at",
                                     {"Mean keyframe spacing", "frames"},
                                     {"Longest", "frames"}});
    for (const auto& [kind, tally] : codecs_) {
      const double spacing = static_cast<double>(tally.frames) /
                             static_cast<double>(std::max<std::size_t>(tally.keyframes, 1));
      codecs.row({kind.first, kind.second, tally.has_b_frames ? "yes" : "no", tally.videos, spacing,
                  tally.longest_gap});
    }
    state.section(codecs);

    if (faults_.empty()) return;
    state.finding(harness::Severity::warning,
                  fmt::format("{} of the files looked at would fail a sample. The first: {}",
                              faults_.size(), faults_.front()),
                  "faulty-files");
  }

 private:
  template <class Look>
  void attempt(const Look& look) {
    try {
      look();
    } catch (const harness::Error& fault) {
      faults_.emplace_back(fault.what());
    }
  }

  void add_video(const Sequence& sequence, std::size_t camera) {
    VideoReader reader(Demuxer(source_.dataset.video(sequence, camera), true), decoders_);
    const AVCodecParameters& stream = reader.source().parameters();
    if (reader.index().is_truncated() || reader.frame_count() < sequence.frames)
      reader.seek(0, sequence.frames);  // which names the first frame that it lacks

    SizeTally& size = sizes_[reader.source().orientation().turned({stream.width, stream.height})];
    size.cameras.insert(sequence.cameras[camera]);
    ++size.videos;
    const char* const format = av_get_pix_fmt_name(static_cast<AVPixelFormat>(stream.format));
    CodecTally& codec =
        codecs_[{avcodec_get_name(stream.codec_id), format == nullptr ? "" : format}];
    ++codec.videos;
    codec.frames += reader.frame_count();
    codec.keyframes += reader.index().keyframe_count();
    codec.longest_gap = std::max(codec.longest_gap, reader.index().longest_keyframe_gap());
    codec.has_b_frames = codec.has_b_frames || stream.video_delay > 0;
  }

  const Source& source_;
  Decoders decoders_;
  std::map<Size, SizeTally> sizes_;
  std::map<std::pair<std::string, std::string>, CodecTally> codecs_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<const Sequence*> survey_videos(harness::State& state, const Source& source,
                                           std::size_t count) {
  const std::vector<Sequence>& all = source.dataset.sequences;
  count = std::min(count, all.size());
  Survey survey(source);
  std::vector<const Sequence*> sound;
  for (std::size_t i = 0; i < count; ++i) {
    const Sequence& sequence = all[i * all.size() / count];
    if (survey.add(sequence)) sound.push_back(&sequence);
  }
  survey.report(state);
  return sound;
}

}  // namespace taco
