// Finds, by decoding, the packets that give no frame: those at the start of a cut file whose
// references are gone, second fields, and VP8's invisible frames.
#pragma once

#include <vector>

#include "decoder.hpp"
#include "packet_index.hpp"

namespace taco {

// It decodes the start of the file, and the rest only if such packets occur among shown ones there.
std::vector<std::size_t> find_silent_packets(PacketIndex& index, Decoder& decoder);

}  // namespace taco
