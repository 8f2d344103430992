#include "packet_index.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <limits>

namespace taco {
namespace {

constexpr std::int64_t unknown = AV_NOPTS_VALUE;  // less than any time
constexpr std::size_t lost = std::numeric_limits<std::size_t>::max();

}  // namespace

PacketIndex::PacketIndex(Demuxer demuxer) : demuxer_(std::move(demuxer)) {
  is_tabled_ = read_table();
  if (!is_tabled_) scan();
  tally();
  is_certain_ = is_tabled_ && starts_cleanly();
}

std::size_t PacketIndex::keyframe_count() const {
  return static_cast<std::size_t>(std::ranges::count(packets_, true, &Packet::is_key));
}

std::size_t PacketIndex::longest_keyframe_gap() const {
  std::size_t longest = frame_count_ - entrances_.back().frames_before;
  for (std::size_t i = 1; i < entrances_.size(); ++i)
    longest = std::max(longest, entrances_[i].frames_before - entrances_[i - 1].frames_before);
  return longest;
}

bool PacketIndex::is_leading(std::size_t packet, std::size_t first_shown) const {
  const std::int64_t time = packets_[packet].shown_at;
  return packet < first_shown || (time != unknown && time < packets_[first_shown].shown_at);
}

void PacketIndex::hide(const std::vector<std::size_t>& packets) {
  for (const std::size_t packet : packets) packets_[packet].is_shown = false;
  tally();
}

bool PacketIndex::read_table() {
  AVStream* const stream = demuxer_.tabled_stream();
  const int count = stream == nullptr ? 0 : avformat_index_get_entries_count(stream);
  if (count < 2 || stream->nb_frames == 0) return false;
  const std::int64_t file_size = demuxer_.file_size();
  std::int64_t longest_frame = 0;
  packets_.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    const AVIndexEntry& entry = *avformat_index_get_entry(stream, i);
    const std::int64_t step = i == 0 ? 1 : entry.timestamp - packets_.back().decoded_at;
    if (step <= 0 || entry.size == 0) return false;
    longest_frame = std::max(longest_frame, step);
    if (readable_ == packets_.size() && entry.pos + entry.size <= file_size) ++readable_;
    packets_.push_back({entry.timestamp, unknown, (entry.flags & AVINDEX_KEYFRAME) != 0,
                        (entry.flags & AVINDEX_DISCARD_FRAME) == 0});
  }
  // A fragmented file may list more packets further on.
  const std::int64_t listed = packets_.back().decoded_at - packets_.front().decoded_at;
  return listed + longest_frame + (longest_frame / 2) >= stream->duration;
}

// A cut may leave frames at the start that lean on ones that are gone. A decoder drops them.
bool PacketIndex::starts_cleanly() {
  if (!packets_.front().is_key) return false;
  for (std::size_t i = 1; i < readable_ && shown_at(i) < shown_at(0); ++i) {
    if (packets_[i].is_shown) return false;
  }
  return true;
}

void PacketIndex::scan() {
  packets_.clear();
  bool is_cut_short = false;
  while (const AVPacket* const packet = demuxer_.read()) {
    packets_.push_back({packet->dts, packet->pts, (packet->flags & AV_PKT_FLAG_KEY) != 0,
                        (packet->flags & AV_PKT_FLAG_DISCARD) == 0});
    is_cut_short = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  }
  if (is_cut_short) packets_.pop_back();
  readable_ = packets_.size();
  cursor_ = lost;
  has_times_ = has_sound_times();
}

// What routes rely on: no frame is shown before it is decoded, and none that is stored before a
// keyframe is shown after it.
bool PacketIndex::has_sound_times() const {
  std::int64_t latest = unknown;
  for (const Packet& packet : packets_) {
    if (packet.shown_at == unknown || packet.shown_at < packet.decoded_at) return false;
    if (packet.is_key && packet.shown_at <= latest) return false;
    latest = std::max(latest, packet.shown_at);
  }
  return true;
}

void PacketIndex::tally() {
  entrances_ = {{0, 0}};
  frame_count_ = 0;
  for (std::size_t i = 0; i < packets_.size(); ++i) {
    if (i > 0 && packets_[i].is_key) entrances_.push_back({i, frame_count_});
    if (packets_[i].is_shown) ++frame_count_;
  }
}

const AVPacket* PacketIndex::read(std::size_t packet) {
  if (packet >= readable_) return nullptr;
  if (packet != cursor_ && packet + 1 != cursor_) {
    const std::size_t keyframe =
        std::prev(std::ranges::upper_bound(entrances_, packet, {}, &Entrance::packet))->packet;
    if (packet < cursor_ || keyframe > cursor_) jump_to(keyframe);
  }
  for (; cursor_ <= packet; ++cursor_) {
    current_ = demuxer_.read();
    if (current_ == nullptr) {
      cursor_ = lost;
      return nullptr;
    }
    if (is_tabled_) packets_[cursor_].shown_at = current_->pts;
  }
  return current_;
}

std::int64_t PacketIndex::shown_at(std::size_t packet) {
  if (packets_[packet].shown_at == unknown) read(packet);
  return packets_[packet].shown_at;
}

// Demuxers land near a time, not on it, and some take it for the time shown, others for the time
// decoded.
void PacketIndex::jump_to(std::size_t keyframe) {
  const Packet& key = packets_[keyframe];
  if (has_times_) {
    std::size_t last = keyframe;
    while (last + 1 < readable_ && !packets_[last + 1].is_key) ++last;
    const std::int64_t late = key.shown_at == unknown ? packets_[last].decoded_at : key.shown_at;
    for (const std::int64_t time : {late, key.decoded_at}) {
      if (time != unknown && land_on(keyframe, time)) return;
    }
  }
  demuxer_.rewind();
  cursor_ = 0;
}

bool PacketIndex::land_on(std::size_t keyframe, std::int64_t time) {
  Packet& key = packets_[keyframe];
  cursor_ = lost;
  if (!demuxer_.seek(time)) return false;
  while ((current_ = demuxer_.read()) != nullptr) {
    if (is_tabled_ ? current_->dts == key.decoded_at : current_->pts == key.shown_at) {
      key.shown_at = current_->pts;
      cursor_ = keyframe + 1;
      return true;
    }
    if (current_->dts > std::max(key.decoded_at, key.shown_at)) break;
  }
  return false;
}

std::optional<Route> PacketIndex::route(std::size_t first, std::size_t count, bool needs_run_up) {
  if (!has_times_) return std::nullopt;
  auto entrance = std::ranges::upper_bound(entrances_, first, {}, &Entrance::frames_before);
  while (true) {
    std::optional<Route> route = route_from(*--entrance, first, count);
    if (!route || entrance == entrances_.begin()) return route;
    // In an open GOP, frames that are stored after a keyframe but shown before it need the last
    // one.
    if (route->times[route->run_up] >= shown_at(entrance->packet) + (needs_run_up ? 1 : 0))
      return route;
  }
}

std::optional<Route> PacketIndex::route_from(const Entrance& entrance, std::size_t first,
                                             std::size_t count) {
  Route route{.first_packet = entrance.packet, .run_up = first - entrance.frames_before};
  const std::size_t needed = route.run_up + count;
  std::vector<std::pair<std::int64_t, std::size_t>> earliest;  // times and packets, in order
  for (std::size_t i = entrance.packet; i < packets_.size(); ++i) {
    const std::int64_t decoded_at = packets_[i].decoded_at;
    if (earliest.size() == needed && decoded_at > earliest.back().first) break;
    if (i >= readable_) {
      const auto whole = std::ranges::lower_bound(earliest, std::pair(decoded_at, std::size_t{0}));
      const std::size_t frame = entrance.frames_before + (whole - earliest.begin());
      throw harness::Error(fmt::format("can't decode frame {} of {}: the file is truncated",
                                       std::max(first, frame), demuxer_.file().string()));
    }
    if (!packets_[i].is_shown) continue;
    const std::pair frame(shown_at(i), i);
    const auto place = std::ranges::upper_bound(earliest, frame);
    if (frame.first == unknown) return std::nullopt;
    if (place != earliest.begin() && std::prev(place)->first == frame.first) return std::nullopt;
    route.is_reordered = route.is_reordered || place != earliest.end();
    earliest.insert(place, frame);
    if (earliest.size() > needed) earliest.pop_back();
  }
  for (const auto& [time, packet] : earliest) {
    if (route.times.size() >= route.run_up) route.last_packet = std::max(route.last_packet, packet);
    route.times.push_back(time);
  }
  return route;
}

}  // namespace taco
