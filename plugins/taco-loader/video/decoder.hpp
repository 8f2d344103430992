// FFmpeg's decoders, kept from one file to the next.
#pragma once

#include <list>
#include <memory>

#include "demuxer.hpp"

namespace taco {

class Decoder {
 public:
  Decoder(const Demuxer& source, int threads);

  [[nodiscard]] bool fits(const AVCodecParameters& stream) const;

  // Whether it holds frames back, as a stream that may have B-frames makes it.
  [[nodiscard]] bool reorders() const { return codec_->has_b_frames > 0; }

  void flush() { avcodec_flush_buffers(codec_.get()); }

  // A packet that isn't wanted is decoded only if other frames may refer to it. Null ends the
  // input. Both return what FFmpeg does.
  int send(const AVPacket* packet, bool is_wanted);
  int receive(AVFrame& frame) { return avcodec_receive_frame(codec_.get(), &frame); }

 private:
  Owned<AVCodecParameters> made_for_ = own(avcodec_parameters_alloc());
  Owned<AVCodecContext> codec_;
  bool can_skip_;
  bool is_reusable_;
};

// For one thread. Setting a decoder up, with its frame buffers, costs as much as several frames.
class Decoders {
 public:
  explicit Decoders(int threads = 1) : threads_(threads) {}

  // One that nobody else holds.
  std::shared_ptr<Decoder> lend(const Demuxer& source);

 private:
  int threads_;
  std::list<std::shared_ptr<Decoder>> kept_;  // the last one used comes first
};

}  // namespace taco
