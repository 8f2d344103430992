// The reader and the converter, against what the ffmpeg program makes of the same files.
#include "video/video_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <sstream>

#include "../scratch.hpp"
#include "video/rgb_converter.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;
using Pixels = std::vector<std::uint8_t>;

std::string bytes_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

class Video : public Scratch {
 protected:
  void SetUp() override {
    Scratch::SetUp();
    av_log_set_level(AV_LOG_QUIET);
  }

  void ffmpeg(const std::string& arguments) {
    const std::string command =
        fmt::format("cd '{}' && ffmpeg -v fatal -nostdin -y {}", folder.string(), arguments);
    ASSERT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(bugprone-command-processor)
  }

  // 40 frames, no two alike.
  void encode(const std::string& arguments) {
    ffmpeg("-f lavfi -i testsrc2=size=96x64:rate=30 -frames:v 40 " + arguments);
  }

  Pixels as_ffmpeg_shows(const fs::path& file, const std::string& options = {}) {
    ffmpeg(fmt::format("-i '{}' {} -fps_mode passthrough -pix_fmt rgb24 -f rawvideo shown",
                       file.string(), options));
    const std::string bytes = bytes_of(folder / "shown");
    return {bytes.begin(), bytes.end()};
  }

  Pixels read(VideoReader& reader, std::size_t first, std::size_t count,
              std::optional<Size> size = {}) {
    const Orientation orientation = reader.source().orientation();
    reader.seek(first, count);
    const Size shown =
        size.value_or(orientation.turned({reader.peek().width, reader.peek().height}));
    constexpr std::size_t guard = 256;
    const Owned<AVBufferRef> buffer = own(allocate_pixels((count * shown.rgb_bytes()) + guard));
    const std::span rgb(buffer->data, buffer->size);
    std::ranges::fill(rgb, 0xa5);
    for (std::size_t i = 0; i < count; ++i) {
      converter.convert(reader.next(), orientation, shown,
                        rgb.subspan(i * shown.rgb_bytes(), shown.rgb_bytes()));
    }
    EXPECT_EQ(std::count(rgb.end() - guard, rgb.end(), 0xa5), guard) << "an overrun";
    return {rgb.begin(), rgb.end() - guard};
  }

  static int largest_difference(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b) {
    if (a.size() != b.size()) return 256;
    int largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
    return largest;
  }

  // Backwards from the last frame with one reader, and from each start with a new one.
  void expect_every_run_to_match(const fs::path& file, std::size_t most_starts = 100) {
    SCOPED_TRACE(file);
    const Pixels expected = as_ffmpeg_shows(file);
    Decoders threaded(2);
    VideoReader kept(Demuxer(file, true), threaded);
    const std::size_t frames = kept.frame_count();
    ASSERT_GT(frames, 0U);
    ASSERT_EQ(largest_difference(read(kept, 0, frames), expected), 0) << frames << " frames";

    const std::size_t bytes = expected.size() / frames;
    const auto expect_run = [&](VideoReader& reader, std::size_t first, std::size_t count) {
      const auto run = std::span(expected).subspan(first * bytes, count * bytes);
      EXPECT_EQ(largest_difference(read(reader, first, count), run), 0)
          << count << " from " << first;
    };
    for (std::size_t back = 0; back < frames; back += 1 + (frames / most_starts)) {
      expect_run(kept, frames - 1 - back, 1);
      VideoReader fresh(Demuxer(file, false), decoders);
      ASSERT_EQ(fresh.frame_count(), frames);
      expect_run(fresh, frames - 1 - back, std::min<std::size_t>(back + 1, 4));
    }
  }

  Decoders decoders;
  RgbConverter converter;
};

struct Recipe {
  std::string name;
  std::string encoding;  // ends in the file's name
  std::string copying;   // likewise, if the file is then remuxed
};

void PrintTo(const Recipe& recipe, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << recipe.name;
}

class AwkwardVideo : public Video, public testing::WithParamInterface<Recipe> {};

TEST_P(AwkwardVideo, RandomAccessShowsWhatFfmpegDoes) {
  const auto& [name, encoding, copying] = GetParam();
  if (LIBAVFORMAT_VERSION_MAJOR < 60 && copying.starts_with("-display_rotation"))
    GTEST_SKIP() << "making this file takes FFmpeg 6";
  encode(encoding);
  if (!copying.empty()) ffmpeg(copying);
  const std::string& last = copying.empty() ? encoding : copying;
  expect_every_run_to_match(folder / last.substr(last.rfind(' ') + 1));
}

std::vector<Recipe> recipes() {
  const std::string x264 = "-c:v libx264 -g 12 -bf 3 -b_strategy 0 -sc_threshold 0 ";
  const std::string open = x264 + "-x264-params open-gop=1 ";
  const std::string x265 = "-c:v libx265 -x265-params log-level=none:keyint=12:b-adapt=0:bframes=4";
  const std::string mpeg4 = "-c:v mpeg4 -g 12 -q:v 4 ";
  const std::string uneven = "-vf 'setpts=N*N/10+2*N' -fps_mode passthrough ";
  return {
      {"b_frames", x264 + "a.mp4"},
      {"one_keyframe", "-c:v libx264 a.mp4"},
      {"open_gop", open + "a.mp4"},
      {"open_gop_mkv", open + "a.mkv"},
      {"open_gop_ts", open + "a.ts"},
      {"interlaced", x264 + "-flags +ildct a.mp4"},
      {"intra_refresh", "-c:v libx264 -g 12 -x264-params intra-refresh=1 a.mp4"},
      {"hevc", x265 + " a.mp4"},
      {"hevc_temporal_layers", x265 + ":temporal-layers=3 a.mp4"},
      {"mpeg4", mpeg4 + "a.mp4"},
      {"mpeg4_b_frames", mpeg4 + "-bf 2 a.mp4"},
      {"mpeg2", "-c:v mpeg2video -g 12 -bf 2 a.mpg"},
      {"vp8_invisible_frames", "-c:v libvpx -pass 1 -f null -",
       "-f lavfi -i testsrc2=size=96x64:rate=30 -frames:v 40 -c:v libvpx -pass 2 -auto-alt-ref 1 "
       "-lag-in-frames 16 a.webm"},
      {"misnamed", x264 + "-f mpegts a.mp4"},
      {"flv", x264 + "a.flv"},
      {"with_sound", "-frames:v 40 " + x264 + "a.mp4",
       "-f lavfi -i sine=d=2 -i a.mp4 -map 0 -map 1 -c:v copy b.mp4"},
      {"fragmented", x264 + "-movflags frag_keyframe+empty_moov a.mp4"},
      {"fragmented_with_an_index", x264 + "-movflags dash+global_sidx a.mp4"},
      {"fragmented_after_the_start", x264 + "-movflags frag_keyframe a.mp4"},
      {"negative_offsets", x264 + "-movflags negative_cts_offsets a.mp4"},
      {"variable_rate", uneven + x264 + "a.mp4"},
      {"variable_rate_mkv", uneven + x264 + "a.mkv"},
      {"late_start", x264 + "-output_ts_offset 7.3 a.mp4"},
      {"avi_mpeg4", mpeg4 + "-bf 2 a.avi"},
      {"avi_h264", x264 + "a.avi"},
      {"raw_h264", open + "a.h264"},
      {"guessed_timestamps", open + "a.mp4", "-i a.mp4 -c copy -bsf:v setts=ts=N*512 b.mp4"},
      {"edit_list", x264 + "a.mp4", "-ss 0.25 -i a.mp4 -t 0.8 -c copy b.mp4"},
      {"edit_list_open_gop", open + "a.mp4", "-ss 0.5 -i a.mp4 -c copy b.mp4"},
      {"cut_open_gop", x265 + " a.mp4", "-ss 0.5 -i a.mp4 -c copy -avoid_negative_ts 2 b.mp4"},
      {"cut_open_gop_mkv", x265 + " a.mp4", "-ss 0.5 -i a.mp4 -c copy b.mkv"},
      {"cut_between_keyframes", x264 + "a.ts", "-i a.ts -ss 0.15 -c copy -copyinkf b.mkv"},
      {"bt709", x264 + "-vf scale=out_color_matrix=bt709 -colorspace bt709 a.mp4"},
      {"full_range", x264 + "-vf scale=out_range=pc -color_range pc a.mp4"},
      {"ten_bit", x264 + "-pix_fmt yuv420p10le a.mp4"},
      {"full_chroma", x264 + "-pix_fmt yuv444p a.mp4"},
      {"grey", "-c:v ffv1 -pix_fmt gray a.mkv"},
      {"narrow", x264 + "-s 66x50 a.mp4"},
      {"odd", mpeg4 + "-s 67x51 a.mp4"},
      {"odd_full_chroma", x264 + "-s 35x33 -pix_fmt yuv444p a.mp4"},
      {"turned_left", x264 + "a.mp4", "-display_rotation 90 -i a.mp4 -c copy b.mp4"},
      {"turned_right", x264 + "a.mp4", "-display_rotation -90 -i a.mp4 -c copy b.mp4"},
      {"upside_down", x264 + "a.mp4", "-display_rotation 180 -i a.mp4 -c copy b.mp4"},
      {"mirrored", x264 + "a.mp4", "-display_rotation 90 -display_hflip -i a.mp4 -c copy b.mp4"},
  };
}

INSTANTIATE_TEST_SUITE_P(, AwkwardVideo, testing::ValuesIn(recipes()),
                         testing::PrintToStringParamName());

TEST_F(Video, RealFilesShowWhatFfmpegDoes) {
  const char* const data = std::getenv("HARNESS_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "HARNESS_TEST_DATA isn't set";
  for (const auto& entry : fs::directory_iterator(fs::path(data) / "video")) {
    if (entry.path().has_extension()) expect_every_run_to_match(fs::absolute(entry.path()), 8);
  }
}

TEST_F(Video, ResizesAsFfmpegDoes) {
  encode("-c:v libx264 -vf scale=out_color_matrix=bt709 -colorspace bt709 a.mp4");
  VideoReader reader(Demuxer(folder / "a.mp4", false), decoders);
  for (const Size size : {Size{32, 24}, Size{45, 31}, Size{130, 70}}) {
    const Pixels expected = as_ffmpeg_shows(
        folder / "a.mp4", fmt::format("-vf scale={}:{}:flags=bilinear", size.width, size.height));
    EXPECT_EQ(largest_difference(read(reader, 0, 40, size), expected), 0) << size.text();
  }
}

// Memory that isn't aligned takes the converter through libswscale.
TEST_F(Video, EveryWayOfConvertingGivesTheSameBytes) {
  const Size size{256, 128};
  const Owned<AVFrame> frame = make_frame(AV_PIX_FMT_YUV420P, size.width, size.height);
  std::mt19937 random(1);
  std::generate_n(frame->buf[0]->data, frame->buf[0]->size, random);
  const Owned<AVBufferRef> room = own(allocate_pixels(3 * size.rgb_bytes()));
  const std::span aligned(room->data, size.rgb_bytes());
  const std::span unaligned(room->data + size.rgb_bytes() + 16, size.rgb_bytes());
  for (const auto space : {AVCOL_SPC_UNSPECIFIED, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL}) {
    for (const auto range : {AVCOL_RANGE_MPEG, AVCOL_RANGE_JPEG}) {
      frame->colorspace = space;
      frame->color_range = range;
      converter.convert(*frame, {}, size, aligned);
      converter.convert(*frame, {}, size, unaligned);
      EXPECT_EQ(largest_difference(aligned, unaligned), 0) << space << ' ' << range;
    }
  }
}

TEST_F(Video, DecodesOnlyTheFramesThatARunLeansOn) {
  encode("-c:v libx264 -bf 3 -b_strategy 0 -sc_threshold 0 -x264-params b-pyramid=none a.mp4");
  VideoReader reader(Demuxer(folder / "a.mp4", false), decoders);
  read(reader, 33, 2);
  EXPECT_EQ(reader.frames_decoded(), 12U);  // 0, 4, ... 36, and the two
}

TEST_F(Video, ATruncatedFileGivesWhatItHasAndNamesWhatItLacks) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi"}) {
    encode("-c:v libx264 -g 12 -movflags faststart " + name);
    const Pixels whole = as_ffmpeg_shows(folder / name, "-frames:v 5");
    fs::resize_file(folder / name, fs::file_size(folder / name) * 7 / 10);
    VideoReader reader(Demuxer(folder / name, false), decoders);
    EXPECT_THAT([&] { read(reader, 38, 2); }, fails_with("frame 38"));
    EXPECT_THAT([&] { read(reader, 38, 2); }, fails_with(name));
    EXPECT_THAT([&] { read(reader, 0, 40); }, fails_with("truncated"));
    EXPECT_EQ(read(reader, 0, 5), whole);
  }
}

TEST_F(Video, AFileThatEndsInZerosIsDamaged) {
  encode("-c:v libx264 -g 12 -movflags faststart a.mp4");
  const std::uintmax_t size = fs::file_size(folder / "a.mp4");
  fs::resize_file(folder / "a.mp4", size * 7 / 10);
  fs::resize_file(folder / "a.mp4", size);
  VideoReader reader(Demuxer(folder / "a.mp4", false), decoders);
  EXPECT_THAT([&] { read(reader, 38, 1); }, fails_with("frame 38"));
}

TEST_F(Video, ThousandsOfFilesLeaveNothingOpen) {
  for (const char* size : {"32x32", "48x32", "64x32"})
    encode(fmt::format("-c:v libx264 -g 4 -s {0} {0}.mp4", size));
  const auto open_files = [] {
    return std::distance(fs::directory_iterator("/dev/fd"), fs::directory_iterator());
  };
  const auto before = open_files();
  for (std::size_t i = 0; i < 2000; ++i) {
    VideoReader reader(Demuxer(folder / fmt::format("{}x32.mp4", 32 + (16 * (i / 2 % 3))), false),
                       decoders);
    ASSERT_EQ(read(reader, i % 40, 1).size(), (32 + (16 * (i / 2 % 3))) * 32 * 3);
  }
  EXPECT_EQ(open_files(), before);
}

}  // namespace
}  // namespace taco
