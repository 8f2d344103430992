#include "video_reader.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>

#include "census.hpp"

namespace taco {

VideoReader::VideoReader(Demuxer source, Decoders& decoders)
    : index_(std::move(source)), decoder_(decoders.lend(index_.demuxer())) {
  if (index_.is_certain()) return;
  const std::vector<std::size_t> silent = find_silent_packets(index_, *decoder_);
  has_silent_packets_ = !silent.empty();
  index_.hide(silent);
}

void VideoReader::seek(std::size_t first, std::size_t count) {
  if (first >= frame_count() || count > frame_count() - first) {
    throw harness::Error(fmt::format("{} has no frame {}; it has {}, so it may be truncated",
                                     source().file().string(), std::max(first, frame_count()),
                                     frame_count()));
  }
  next_ = first;
  end_ = first + count;
  is_decoded_ = false;
  set_out(index_.route(first, std::max<std::size_t>(count, 1), false));
}

const AVFrame& VideoReader::peek() {
  if (is_decoded_) return *frame_;
  if (next_ == end_) throw std::logic_error("a frame was read beyond the run that was sought");
  if (route_ && !follow_route()) set_out(std::nullopt);
  if (!route_) count_up();
  if (next_ + 1 == end_ && route_ && route_->is_reordered) {
    while (decode() >= 0) av_frame_unref(spare_.get());  // what was held back was work too
  }
  is_decoded_ = true;
  return *frame_;
}

const AVFrame& VideoReader::next() {
  const AVFrame& frame = peek();
  is_decoded_ = false;
  ++next_;
  return frame;
}

void VideoReader::set_out(std::optional<Route> route) {
  route_ = std::move(route);
  decoder_->flush();
  packet_ = route_ ? route_->first_packet : 0;
  passed_ = route_ && route_->is_reordered ? route_->run_up : 0;
}

// False if the frames don't come as their timestamps promised.
//
// Timestamps that show no reordering may be a muxer's guess, which B-frames would belie. Then no
// frame is skipped and the whole run-up is checked, so there has to be one.
bool VideoReader::follow_route() {
  while (route_ && passed_ + (end_ - next_) <= route_->times.size()) {
    const Route& route = *route_;
    if (decode() < 0) return false;
    std::swap(frame_, spare_);
    if (route.is_reordered && frame_->pts < route.times[route.run_up]) continue;
    if (frame_->pts != route.times[passed_++]) return false;
    if (!route.is_reordered && route.run_up == 0 && route.first_packet > 0 &&
        decoder_->reorders()) {
      set_out(index_.route(next_, end_ - next_, true));
    }
  }
  return route_.has_value();
}

void VideoReader::count_up() {
  for (; passed_ <= next_; ++passed_) {
    int result = decode();
    while (result == AVERROR_INVALIDDATA && has_silent_packets_) result = decode();
    if (result < 0) {
      const std::string cause = result == AVERROR_EOF
                                    ? fmt::format("it ends after {} frames", passed_)
                                    : "it is damaged (" + reason_for(result) + ')';
      throw harness::Error(
          fmt::format("can't decode frame {} of {}: {}", next_, source().file().string(), cause));
    }
    std::swap(frame_, spare_);
  }
}

// The decoder's next frame, into spare_.
int VideoReader::decode() {
  const bool skips = route_ && route_->is_reordered;
  int result = decoder_->receive(*spare_);
  while (result == AVERROR(EAGAIN)) {
    // Ending the input early spares the frames that would only push the last wanted ones out.
    const AVPacket* const packet =
        skips && packet_ > route_->last_packet ? nullptr : index_.read(packet_++);
    const bool is_wanted =
        !skips || packet == nullptr ||
        (packet->pts >= route_->times[route_->run_up] && packet->pts <= route_->times.back());
    result = decoder_->send(packet, is_wanted);
    if (result >= 0) result = decoder_->receive(*spare_);
  }
  if (result >= 0) ++frames_decoded_;
  return result;
}

}  // namespace taco
