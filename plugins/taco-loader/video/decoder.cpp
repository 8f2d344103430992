#include "decoder.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <span>
#include <tuple>

namespace taco {
namespace {

// A rig has one or two kinds of camera, and a decoder for 4096x3000 holds some 150 MB.
constexpr std::size_t most_kept = 2;

std::span<const std::uint8_t> header_of(const AVCodecParameters& stream) {
  return {stream.extradata, static_cast<std::size_t>(stream.extradata_size)};
}

// Whether no frame refers to those that AVDISCARD_NONREF leaves out.
bool can_skip(const AVCodecParameters& stream) {
  switch (stream.codec_id) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_MPEG2VIDEO:
    case AV_CODEC_ID_MPEG4:
      return true;
    case AV_CODEC_ID_HEVC: {
      // A higher temporal layer may refer to them. Byte 21 of an hvcC record counts the layers.
      const auto header = header_of(stream);
      return header.size() > 21 && header[0] == 1 && (header[21] / 8) % 8 == 1;
    }
    default:
      return false;
  }
}

auto traits_of(const AVCodecParameters& stream) {
  return std::tie(stream.codec_id, stream.codec_tag, stream.width, stream.height, stream.format,
                  stream.color_range, stream.color_space, stream.chroma_location,
                  stream.video_delay);
}

}  // namespace

Decoder::Decoder(const Demuxer& source, int threads)
    : can_skip_(can_skip(source.parameters())), is_reusable_(source.tabled_stream() != nullptr) {
  const AVCodecParameters& stream = source.parameters();
  const AVCodec* const kind = avcodec_find_decoder(stream.codec_id);
  if (kind == nullptr) {
    throw harness::Error(fmt::format("can't decode {}: this FFmpeg has no decoder for {}",
                                     source.file().string(), avcodec_get_name(stream.codec_id)));
  }
  codec_ = own(avcodec_alloc_context3(kind));
  check(avcodec_parameters_copy(made_for_.get(), &stream), "decode", source.file());
  check(avcodec_parameters_to_context(codec_.get(), &stream), "decode", source.file());
  codec_->thread_count = threads;
  check(avcodec_open2(codec_.get(), kind, nullptr), "decode", source.file());
}

bool Decoder::fits(const AVCodecParameters& stream) const {
  return is_reusable_ && traits_of(stream) == traits_of(*made_for_) &&
         std::ranges::equal(header_of(stream), header_of(*made_for_));
}

int Decoder::send(const AVPacket* packet, bool is_wanted) {
  if (packet != nullptr &&
      av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr) {
    is_reusable_ = false;
  }
  codec_->skip_frame = can_skip_ && !is_wanted ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
  return avcodec_send_packet(codec_.get(), packet);
}

std::shared_ptr<Decoder> Decoders::lend(const Demuxer& source) {
  const auto found = std::ranges::find_if(kept_, [&](const std::shared_ptr<Decoder>& decoder) {
    return decoder.use_count() == 1 && decoder->fits(source.parameters());
  });
  if (found == kept_.end()) {
    if (kept_.size() == most_kept) kept_.pop_back();
    kept_.push_front(std::make_shared<Decoder>(source, threads_));
  } else {
    kept_.splice(kept_.begin(), kept_, found);
  }
  return kept_.front();
}

}  // namespace taco
