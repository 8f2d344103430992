// The packets of a local file's video stream.
#pragma once

#include <cstdint>
#include <filesystem>

#include "ffmpeg.hpp"
#include "geometry.hpp"

namespace taco {

class Demuxer {
 public:
  // FFmpeg's probe decodes the first frames to learn their size and format. Unless `probes`, it is
  // left out for an MP4 whose header says enough. Throws harness::Error.
  Demuxer(std::filesystem::path file, bool probes);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] const AVCodecParameters& parameters() const { return *parameters_; }
  [[nodiscard]] Orientation orientation() const { return orientation_; }
  [[nodiscard]] std::int64_t file_size() const { return avio_size(format_->pb); }

  // The stream, if its header may list every packet and holds all that a decoder needs. Else null.
  [[nodiscard]] AVStream* tabled_stream() const;

  // The next packet, or null at the end of the file. It is valid until the next call.
  const AVPacket* read();

  // Goes to a keyframe near that time. How near depends on the container.
  bool seek(std::int64_t time);

  void rewind();

 private:
  void open();
  void ignore_other_streams();

  std::filesystem::path file_;
  Owned<AVFormatContext> format_;
  Owned<AVCodecParameters> parameters_ = own(avcodec_parameters_alloc());
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  int stream_ = -1;
  bool has_table_ = false;
  Orientation orientation_;
};

}  // namespace taco
