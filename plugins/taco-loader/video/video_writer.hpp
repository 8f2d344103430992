// Encodes an MP4 at 30 frames a second, with B-frames: H.264 if this FFmpeg has x264, else MPEG-4.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "ffmpeg.hpp"
#include "geometry.hpp"

namespace taco {

struct Encoding {
  int keyframe_spacing = 30;
  std::int64_t bit_rate = 0;      // 0 for a constant quality that is hard to tell from the source
  const char* preset = "medium";  // x264's
};

class VideoWriter {
 public:
  VideoWriter(std::filesystem::path file, Size size, const Encoding& encoding);

  // The video is 4:2:0, so an odd side is stretched by a pixel. `rgb` needs some bytes to spare at
  // its end, which libswscale may read.
  void write(AVFrame& frame);
  void write(std::span<const std::uint8_t> rgb);

  // Without this the file is no video.
  void finish();

 private:
  void encode(const AVFrame* frame);

  std::filesystem::path file_;
  Size size_;
  Owned<AVCodecContext> codec_;
  Owned<AVFormatContext> format_;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<SwsContext> from_rgb_;
  std::int64_t written_ = 0;
};

}  // namespace taco
