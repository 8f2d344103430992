#include "sample_video.hpp"

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "video_writer.hpp"

namespace taco {
namespace {

constexpr int sample_width = 512;
constexpr int sample_height = 376;
constexpr int frame_count = 120;

// Waves under a fixed grain that slides across them, which gives the codec detail and motion.
void paint(AVFrame& frame, int index, const std::vector<std::uint8_t>& grain) {
  for (int plane = 0; plane < 3; ++plane) {
    const int shrink = plane == 0 ? 1 : 2;
    for (int y = 0; y < sample_height / shrink; ++y) {
      std::uint8_t* const row = frame.data[plane] + (std::ptrdiff_t{y} * frame.linesize[plane]);
      for (int x = 0; x < sample_width / shrink; ++x) {
        const double wave = std::sin((x * (plane + 1) * 0.02) + (y * 0.03) - (index * 0.1));
        const int detail =
            plane == 0 ? grain[(y * sample_width) + ((x + (2 * index)) % sample_width)] : 0;
        row[x] = static_cast<std::uint8_t>(112 + (60 * wave) + detail);
      }
    }
  }
}

}  // namespace

void write_sample_video(const std::filesystem::path& file) {
  VideoWriter writer(file, {sample_width, sample_height},
                     {.keyframe_spacing = 30, .bit_rate = 1'500'000});
  std::mt19937 random(1);
  std::vector<std::uint8_t> grain(std::size_t{sample_width} * sample_height);
  for (std::uint8_t& speck : grain) speck = static_cast<std::uint8_t>(random() % 32);
  for (int index = 0; index < frame_count; ++index) {
    const Owned<AVFrame> frame = make_frame(AV_PIX_FMT_YUV420P, sample_width, sample_height);
    paint(*frame, index, grain);
    writer.write(*frame);
  }
  writer.finish();
}

}  // namespace taco
