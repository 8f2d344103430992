#include "demuxer.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

namespace taco {
namespace {

std::span<AVStream*> streams_of(const AVFormatContext& format) {
  return {format.streams, format.nb_streams};
}

// Whether decoding can start at any keyframe, from the header alone, with a frame for each packet.
bool needs_only_its_header(const AVCodecParameters& codec) {
  const std::span header(codec.extradata, static_cast<std::size_t>(codec.extradata_size));
  // 4:4:4 from an old x264 decodes rightly only after the version note in its first packet.
  constexpr int high_444_profile = 244;
  constexpr std::size_t bare_avcc = 7;
  constexpr std::size_t bare_hvcc = 23;
  switch (codec.codec_id) {
    case AV_CODEC_ID_H264:
      return header.size() > bare_avcc && header[1] != high_444_profile;
    case AV_CODEC_ID_HEVC:
      return header.size() > bare_hvcc;
    case AV_CODEC_ID_MPEG4:
      return !header.empty();
    default:
      return false;
  }
}

int count_video_streams(const AVFormatContext& format) {
  int count = 0;
  for (const AVStream* stream : streams_of(format))
    count += stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO ? 1 : 0;
  return count;
}

const std::uint8_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* const tag =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  return tag == nullptr ? nullptr : tag->data;
#else
  return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
}

// The matrix takes (x, y) to (ax + cy, bx + dy), as libavutil/display.h has it.
Orientation orientation_of(const AVStream& stream) {
  const std::uint8_t* const tag = display_matrix(stream);
  if (tag == nullptr) return {};
  std::array<std::int32_t, 9> matrix{};
  std::memcpy(matrix.data(), tag, sizeof matrix);
  const auto [a, b, c, d] =
      std::to_array<double>({1.0 * matrix[0], 1.0 * matrix[1], 1.0 * matrix[3], 1.0 * matrix[4]});
  const double straight = std::abs(a) + std::abs(d);
  const double across = std::abs(b) + std::abs(c);
  constexpr double one_degree = 0.0175;
  if (across < one_degree * straight) return {false, a < 0, d < 0};
  if (straight < one_degree * across) return {true, c < 0, b < 0};
  return {};
}

// FFmpeg would go on to the files that it names. Those may be anywhere, and neither their sizes nor
// their pages in the cache are accounted for.
void refuse_list(const std::filesystem::path& file) {
  constexpr auto lists = std::to_array<std::string_view>(
      {"avisynth", "concat", "dash", "hls", "imf", "sdp", "vapoursynth"});
  const std::string url = local_url(file);
  AVIOContext* bytes = nullptr;
  if (avio_open(&bytes, url.c_str(), AVIO_FLAG_READ) < 0) return;  // opening it says why
  const AVInputFormat* format = nullptr;
  // Newer versions know an HLS playlist only under such a name.
  av_probe_input_buffer2(bytes, &format, "list.m3u8", nullptr, 0, 0);
  avio_closep(&bytes);
  if (format == nullptr || std::ranges::count(lists, format->name) == 0) return;
  throw harness::Error(fmt::format(
      "can't open {}: it is a playlist or another list of files ({}), and a video is one file; "
      "join its parts with `ffmpeg -i LIST -c copy VIDEO.mp4`",
      file.string(), format->name));
}

}  // namespace

Demuxer::Demuxer(std::filesystem::path file, bool probes) : file_(std::move(file)) {
  open();
  const auto best_stream = [&] {
    return av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  };
  const bool is_mp4 = std::string_view(format_->iformat->name).starts_with("mov,");
  const auto has_table = [&] {
    return is_mp4 && stream_ >= 0 && needs_only_its_header(*format_->streams[stream_]->codecpar);
  };
  stream_ = best_stream();
  if (probes || !has_table() || count_video_streams(*format_) > 1) {
    check(avformat_find_stream_info(format_.get(), nullptr), "read", file_);
    stream_ = check(best_stream(), "find a video stream in", file_);
  }
  has_table_ = has_table();
  const AVStream& stream = *format_->streams[stream_];
  check(avcodec_parameters_copy(parameters_.get(), stream.codecpar), "read", file_);
  orientation_ = orientation_of(stream);
  ignore_other_streams();
}

AVStream* Demuxer::tabled_stream() const {
  return has_table_ ? format_->streams[stream_] : nullptr;
}

const AVPacket* Demuxer::read() {
  do {
    av_packet_unref(packet_.get());
    const int result = av_read_frame(format_.get(), packet_.get());
    // A demuxer may call the data invalid where it breaks off.
    if (result == AVERROR_EOF ||
        (result == AVERROR_INVALIDDATA && format_->pb != nullptr && avio_feof(format_->pb) != 0))
      return nullptr;
    check(result, "read", file_);
  } while (packet_->stream_index != stream_ || packet_->size == 0);
  return packet_.get();
}

bool Demuxer::seek(std::int64_t time) {
  // Some containers' streams appear only as they are read.
  return std::cmp_less(stream_, format_->nb_streams) &&
         av_seek_frame(format_.get(), stream_, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

void Demuxer::rewind() {
  open();
  ignore_other_streams();
}

void Demuxer::open() {
  AVFormatContext* format = nullptr;
  const auto open_as = [&](const AVInputFormat* container) {
    // Whatever the file refers to, it mustn't send FFmpeg to the network, or to a series of images.
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    const int result = avformat_open_input(&format, local_url(file_).c_str(), container, &options);
    av_dict_free(&options);
    return result;
  };
  // Asking every demuxer whether it knows the file takes longer than reading an MP4's header.
  int result = file_.extension() == ".mp4" ? open_as(av_find_input_format("mp4")) : -1;
  if (result < 0) {
    refuse_list(file_);
    result = open_as(nullptr);
  }
  if (result == AVERROR_INVALIDDATA || result == AVERROR_EOF) {
    throw harness::Error(fmt::format("can't open {}: it is truncated, or isn't a video ({})",
                                     file_.string(), reason_for(result)));
  }
  check(result, "open", file_);
  format_.reset(format);
}

void Demuxer::ignore_other_streams() {
  for (AVStream* stream : streams_of(*format_)) {
    if (stream->index != stream_) stream->discard = AVDISCARD_ALL;
  }
}

}  // namespace taco
