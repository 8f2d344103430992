// Decodes any run of frames from a video. Frame n is the n-th that a sequential decode shows.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "decoder.hpp"
#include "packet_index.hpp"

namespace taco {

// Every function throws harness::Error, which names the file and, where there is one, the frame.
class VideoReader {
 public:
  VideoReader(Demuxer source, Decoders& decoders);

  [[nodiscard]] const PacketIndex& index() const { return index_; }
  [[nodiscard]] const Demuxer& source() const { return index_.demuxer(); }
  [[nodiscard]] std::size_t frame_count() const { return index_.frame_count(); }

  // So far, with the run-ups from keyframes.
  [[nodiscard]] std::size_t frames_decoded() const { return frames_decoded_; }

  // Makes `first` the next frame, of a run of `count`. It decodes nothing yet.
  void seek(std::size_t first, std::size_t count);

  // The run's next frame, without and with moving on. Each is valid until the next call of any.
  const AVFrame& peek();
  const AVFrame& next();

 private:
  void set_out(std::optional<Route> route);
  bool follow_route();
  void count_up();
  int decode();

  PacketIndex index_;
  std::shared_ptr<Decoder> decoder_;
  Owned<AVFrame> frame_ = own(av_frame_alloc());
  Owned<AVFrame> spare_ = own(av_frame_alloc());
  bool has_silent_packets_ = false;
  std::size_t frames_decoded_ = 0;

  std::size_t next_ = 0;  // of the run
  std::size_t end_ = 0;
  bool is_decoded_ = false;     // frame_ holds frame next_ already
  std::optional<Route> route_;  // without one, frames are counted from the start of the file
  std::size_t packet_ = 0;      // the next to send
  std::size_t passed_ = 0;      // of the route's frames, or of the file's
};

}  // namespace taco
