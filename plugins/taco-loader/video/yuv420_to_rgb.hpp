// The commonest conversion, 8-bit 4:2:0 at its own size, with AVX2. It gives exactly the bytes of
// libswscale's SSSE3 code, which would take an eighth of the time that loading MPEG-4 does.
#pragma once

#include <cstdint>

#include "ffmpeg.hpp"

namespace taco {

// Writes packed RGB. False, with nothing written, unless the processor and the frame suit it.
bool yuv420_to_rgb(const AVFrame& frame, std::uint8_t* rgb);

}  // namespace taco
