#include "census.hpp"

#include <algorithm>
#include <utility>

namespace taco {
namespace {

// Beyond the first frame shown: more than the longest run of B-frames that encoders write.
constexpr std::size_t packets_in_the_start = 17;

struct Census {
  std::vector<std::size_t> silent;
  std::optional<std::size_t> first_shown;
  bool is_whole = false;
};

// Each packet goes in with its number for a timestamp, which its frame comes out with.
Census take(PacketIndex& index, Decoder& decoder, std::size_t packets_after_first_frame) {
  const Owned<AVFrame> frame = own(av_frame_alloc());
  Census census;
  std::vector<bool> has_frame;
  std::size_t frames = 0;
  const auto receive = [&] {
    for (; decoder.receive(*frame) >= 0; ++frames) {
      const auto packet = static_cast<std::size_t>(frame->pts);
      if (packet >= has_frame.size()) continue;
      has_frame[packet] = true;
      if (!census.first_shown) census.first_shown = packet;
    }
  };

  decoder.flush();
  while (!census.first_shown ||
         has_frame.size() <= *census.first_shown + packets_after_first_frame) {
    const AVPacket* const packet = index.read(has_frame.size());
    if (packet == nullptr) break;
    const Owned<AVPacket> numbered = own(av_packet_clone(packet));
    numbered->pts = static_cast<std::int64_t>(has_frame.size());
    has_frame.push_back(false);
    decoder.send(numbered.get(), true);  // one that is refused gives no frame
    receive();
  }
  decoder.send(nullptr, true);
  receive();

  census.is_whole = has_frame.size() == index.size();
  if (std::cmp_not_equal(frames, std::ranges::count(has_frame, true))) return {};  // numbers lost
  for (std::size_t packet = 0; packet < has_frame.size(); ++packet) {
    if (index.is_shown(packet) && !has_frame[packet]) census.silent.push_back(packet);
  }
  return census;
}

}  // namespace

std::vector<std::size_t> find_silent_packets(PacketIndex& index, Decoder& decoder) {
  const Census start = take(index, decoder, packets_in_the_start);
  const auto is_leading = [&](std::size_t packet) {
    return !start.first_shown || index.is_leading(packet, *start.first_shown);
  };
  if (start.is_whole || std::ranges::all_of(start.silent, is_leading)) return start.silent;
  return take(index, decoder, index.size()).silent;
}

}  // namespace taco
