// Decoded frames to packed 8-bit RGB of any size, by the colour tags of each frame.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>

#include "ffmpeg.hpp"
#include "geometry.hpp"

namespace taco {

// For one thread.
class RgbConverter {
 public:
  // Fills `rgb`, which holds `size.rgb_bytes()`, with the frame as it is shown. It is resized
  // bilinearly, with antialiasing, before its colours are converted.
  void convert(const AVFrame& frame, Orientation orientation, Size size,
               std::span<std::uint8_t> rgb);

 private:
  using Kind = std::tuple<Size, int, AVColorSpace, AVColorRange, Size>;

  SwsContext& scaler_for(const AVFrame& frame, Size size);

  std::map<Kind, Owned<SwsContext>> scalers_;
  Owned<AVFrame> padded_;
};

}  // namespace taco
