// A video's packets by their number in the file, and which of them a run of frames needs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "demuxer.hpp"

namespace taco {

// How to decode a run of frames, going by their timestamps.
struct Route {
  std::size_t first_packet = 0;  // a keyframe
  std::size_t last_packet = 0;   // the last that holds one of the frames
  std::vector<std::int64_t>
      times;  // in the order shown: the run-up from the keyframe, then the run
  std::size_t run_up = 0;
  bool is_reordered = false;  // some frame is stored after one that is shown later
};

class PacketIndex {
 public:
  // An MP4's sample table gives the index, and packets are then read only where frames are wanted.
  // Any other file is read through once. Nothing is decoded.
  explicit PacketIndex(Demuxer demuxer);

  [[nodiscard]] const Demuxer& demuxer() const { return demuxer_; }
  [[nodiscard]] std::size_t size() const { return packets_.size(); }
  [[nodiscard]] std::size_t frame_count() const { return frame_count_; }
  [[nodiscard]] bool is_truncated() const { return readable_ < packets_.size(); }
  [[nodiscard]] std::size_t keyframe_count() const;
  [[nodiscard]] std::size_t longest_keyframe_gap() const;

  // False if only decoding can tell whether every packet gives a frame.
  [[nodiscard]] bool is_certain() const { return is_certain_; }
  [[nodiscard]] bool is_shown(std::size_t packet) const { return packets_[packet].is_shown; }
  [[nodiscard]] bool is_leading(std::size_t packet, std::size_t first_shown) const;
  void hide(const std::vector<std::size_t>& packets);

  // Null beyond what the file holds. It is valid until the next call of either function below.
  const AVPacket* read(std::size_t packet);

  // Nothing if the timestamps can't tell the frames apart. Throws harness::Error if the file ends
  // too soon.
  std::optional<Route> route(std::size_t first, std::size_t count, bool needs_run_up);

 private:
  struct Packet {
    std::int64_t decoded_at;
    std::int64_t shown_at;  // from a table, unknown until the packet has been read
    bool is_key;
    bool is_shown;  // an edit list's discarded frames are decoded, but never shown
  };

  // Where decoding can begin: a keyframe, or the file's first packet.
  struct Entrance {
    std::size_t packet;
    std::size_t frames_before;  // in the packets before it
  };

  bool read_table();
  bool starts_cleanly();
  void scan();
  void tally();
  [[nodiscard]] bool has_sound_times() const;
  std::int64_t shown_at(std::size_t packet);
  std::optional<Route> route_from(const Entrance& entrance, std::size_t first, std::size_t count);
  void jump_to(std::size_t keyframe);
  bool land_on(std::size_t keyframe, std::int64_t time);

  Demuxer demuxer_;
  std::vector<Packet> packets_;
  std::vector<Entrance> entrances_;
  std::size_t frame_count_ = 0;
  std::size_t readable_ = 0;  // the rest are beyond the end of a truncated file
  bool is_tabled_ = false;
  bool is_certain_ = false;
  bool has_times_ = true;
  std::size_t cursor_ = 0;             // the packet that the demuxer gives next
  const AVPacket* current_ = nullptr;  // the one before it
};

}  // namespace taco
