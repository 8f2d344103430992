#include "reencode.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "executor/parallel_for.hpp"
#include "results/units.hpp"
#include "video/rgb_converter.hpp"
#include "video/video_reader.hpp"
#include "video/video_writer.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using harness::Seconds;

class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent) {
    std::error_code reported_below;
    fs::create_directories(parent, reported_below);
    std::string name = parent / "harness-taco-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw harness::Error(fmt::format("can't make a folder in {}: {}; set 'scratch'",
                                       parent.string(), std::strerror(errno)));
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void reencode(const fs::path& from, const fs::path& to, Size size, int keyframe_spacing) {
  Decoders decoders;
  VideoReader reader(Demuxer(from, false), decoders);
  RgbConverter converter;
  VideoWriter writer(to, size, {.keyframe_spacing = keyframe_spacing});
  std::vector<std::uint8_t> rgb(size.rgb_bytes() + AV_INPUT_BUFFER_PADDING_SIZE);
  reader.seek(0, reader.frame_count());
  for (std::size_t i = 0; i < reader.frame_count(); ++i) {
    converter.convert(reader.next(), reader.source().orientation(), size, rgb);
    writer.write(rgb);
  }
  writer.finish();
}

// One of the two versions of the sequence.
struct Version {
  Dataset dataset;
  Seconds loading{0};
  std::size_t frames_decoded = 0;

  [[nodiscard]] const Sequence& sequence() const { return dataset.sequences.front(); }
  [[nodiscard]] fs::path video(std::size_t camera) const {
    return dataset.video(sequence(), camera);
  }

  [[nodiscard]] std::uintmax_t bytes() const {
    std::uintmax_t total = 0;
    for (std::size_t camera = 0; camera < sequence().cameras.size(); ++camera)
      total += fs::file_size(video(camera));
    return total;
  }

  void time(const Loader& loader, Draw draw) {
    draw.sequence = &sequence();
    const auto start = Clock::now();
    frames_decoded += loader.load(draw).frames_decoded();
    loading += Clock::now() - start;
  }
};

}  // namespace

void try_reencoding(harness::State& state, const Source& source, const Sampler& sampler,
                    const Sequence& sequence) {
  const auto spacing = state.param<int>("keyframe_spacing");
  const auto trials = state.param<std::size_t>("probe");
  const ScratchFolder scratch(
      outside(source.dataset.root,
              state.has("scratch") ? state.path("scratch") : fs::temp_directory_path(), "scratch"));
  Version stored{{.root = source.dataset.root, .sequences = {sequence}}};
  Version copy = stored;
  copy.dataset.sequences.front().video_folder = scratch.path();
  for (std::size_t camera = 0; camera < sequence.cameras.size(); ++camera) {
    // A camera's name may hold a path, and so lead out of the folder.
    if (copy.video(camera).parent_path() != scratch.path())
      throw harness::Error("can't re-encode the camera '" + sequence.cameras[camera] +
                           "': it is a path");
  }

  const Size size = source.loading.size;
  const auto start = Clock::now();
  harness::parallel_for(sequence.cameras.size(), source.loading.threads, [&](std::size_t camera) {
    reencode(stored.video(camera), copy.video(camera), size, spacing);
  });
  const Seconds encoding = Clock::now() - start;

  // Both have just been read or written, so both come from the page cache. They take turns.
  const Loader stored_loader(stored.dataset, source.loading);
  const Loader copy_loader(copy.dataset, source.loading);
  for (std::size_t i = 0; i < trials; ++i) {
    const Draw draw = sampler.spread(sequence, i, trials);
    stored.time(stored_loader, draw);
    copy.time(copy_loader, draw);
  }

  harness::Table table("Re-encoding " + sequence.id,
                       {"Videos", {"A sample", "s"}, "Decoded per delivered", {"On disk", "B"}});
  const auto add = [&](const std::string& name, const Version& version) {
    const auto samples = static_cast<double>(trials);
    const auto frames = samples * static_cast<double>(source.loading.shape.frames());
    table.row({name, version.loading.count() / samples,
               static_cast<double>(version.frames_decoded) / frames, version.bytes()});
  };
  add("as stored", stored);
  add(fmt::format("{}, a keyframe every {}", size.text(), spacing), copy);
  state.section(table);

  const double speedup = stored.loading / copy.loading;
  const double disk = static_cast<double>(copy.bytes()) / static_cast<double>(stored.bytes());
  state.counter("reencode_speedup", speedup);
  state.counter("reencode_disk", disk, "ratio");
  state.counter("reencode_time", encoding.count(), "s");
  state.finding(
      harness::Severity::info,
      fmt::format(
          "re-encoded at {} with a keyframe every {} frames, a sequence loaded {:.2f} times "
          "as fast, and its videos took {:.2f} times the disk space. Encoding it took {}, "
          "and loses a little quality.",
          size.text(), spacing, speedup, disk, harness::results::format(encoding)),
      "advice");
}

}  // namespace taco
