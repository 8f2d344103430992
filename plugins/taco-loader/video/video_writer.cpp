#include "video_writer.hpp"

#include <array>

namespace taco {
namespace {

Owned<AVCodecContext> open_encoder(const std::filesystem::path& file, Size size,
                                   const Encoding& encoding) {
  const AVCodec* const x264 = avcodec_find_encoder_by_name("libx264");
  const AVCodec* const encoder = x264 != nullptr ? x264 : avcodec_find_encoder(AV_CODEC_ID_MPEG4);
  Owned<AVCodecContext> codec = own(avcodec_alloc_context3(encoder));
  codec->width = size.width + (size.width % 2);
  codec->height = size.height + (size.height % 2);
  codec->pix_fmt = AV_PIX_FMT_YUV420P;
  codec->time_base = {1, 30};
  codec->framerate = {30, 1};
  codec->bit_rate = encoding.bit_rate;
  codec->gop_size = encoding.keyframe_spacing;
  codec->max_b_frames = 2;
  codec->thread_count = 1;  // the bytes would depend on the number of cores
  codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (x264 != nullptr) {
    av_opt_set(codec->priv_data, "preset", encoding.preset, 0);
    if (encoding.bit_rate == 0) av_opt_set(codec->priv_data, "crf", "18", 0);
  } else if (encoding.bit_rate == 0) {
    codec->flags |= AV_CODEC_FLAG_QSCALE;
    codec->global_quality = 3 * FF_QP2LAMBDA;
  }
  check(avcodec_open2(codec.get(), encoder, nullptr), "encode", file);
  return codec;
}

}  // namespace

VideoWriter::VideoWriter(std::filesystem::path file, Size size, const Encoding& encoding)
    : file_(std::move(file)), size_(size), codec_(open_encoder(file_, size, encoding)) {
  AVFormatContext* allocated = nullptr;
  check(avformat_alloc_output_context2(&allocated, nullptr, "mp4", nullptr), "write", file_);
  format_ = own(allocated);
  AVStream* const stream = avformat_new_stream(format_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  check(avcodec_parameters_from_context(stream->codecpar, codec_.get()), "write", file_);
  check(avio_open(&format_->pb, local_url(file_).c_str(), AVIO_FLAG_WRITE), "write", file_);
  check(avformat_write_header(format_.get(), nullptr), "write", file_);
}

void VideoWriter::write(AVFrame& frame) {
  frame.pts = written_++;
  frame.quality = codec_->global_quality;
  encode(&frame);
}

void VideoWriter::write(std::span<const std::uint8_t> rgb) {
  if (!from_rgb_) {
    from_rgb_ = own(sws_getContext(size_.width, size_.height, AV_PIX_FMT_RGB24, codec_->width,
                                   codec_->height, codec_->pix_fmt, SWS_BILINEAR, nullptr, nullptr,
                                   nullptr));
  }
  const Owned<AVFrame> frame = make_frame(codec_->pix_fmt, codec_->width, codec_->height);
  const std::array<const std::uint8_t*, 4> planes{rgb.data()};
  const std::array<int, 4> lines{3 * size_.width};
  sws_scale(from_rgb_.get(), planes.data(), lines.data(), 0, size_.height, frame->data,
            frame->linesize);
  write(*frame);
}

void VideoWriter::finish() {
  encode(nullptr);
  check(av_write_trailer(format_.get()), "write", file_);
}

void VideoWriter::encode(const AVFrame* frame) {
  check(avcodec_send_frame(codec_.get(), frame), "encode", file_);
  while (avcodec_receive_packet(codec_.get(), packet_.get()) >= 0) {
    packet_->duration = 1;
    av_packet_rescale_ts(packet_.get(), codec_->time_base, format_->streams[0]->time_base);
    check(av_interleaved_write_frame(format_.get(), packet_.get()), "write", file_);
  }
}

}  // namespace taco
