#include "rgb_converter.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <array>
#include <cstring>

#include "yuv420_to_rgb.hpp"

namespace taco {
namespace {

constexpr std::size_t most_scalers = 8;

// libswscale's vector code writes whole groups of pixels, or leaves the last group out.
constexpr int group = 32;

Owned<SwsContext> make_scaler(const AVFrame& frame, Size size) {
  // At its own size only the chroma is interpolated, and the ffmpeg program does that bicubically.
  const int filter = size == Size{frame.width, frame.height} ? SWS_BICUBIC : SWS_BILINEAR;
  const int is_full_range = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
  const auto format = static_cast<AVPixelFormat>(frame.format);
  Owned<SwsContext> scaler(sws_getContext(frame.width, frame.height, format, size.width,
                                          size.height, AV_PIX_FMT_RGB24, filter, nullptr, nullptr,
                                          nullptr));
  if (!scaler) {
    throw harness::Error(fmt::format("FFmpeg can't convert {}x{} {} to {} RGB", frame.width,
                                     frame.height, av_get_pix_fmt_name(format), size.text()));
  }
  constexpr int unchanged = 1 << 16;  // contrast and saturation, in 16.16 fixed point
  const int* const matrix = sws_getCoefficients(frame.colorspace);
  sws_setColorspaceDetails(scaler.get(), matrix, is_full_range, matrix, 1, 0, unchanged, unchanged);
  return scaler;
}

void copy_as_shown(const AVFrame& stored, Orientation orientation, Size size, std::uint8_t* out) {
  const std::ptrdiff_t line = stored.linesize[0];
  std::ptrdiff_t right = orientation.transposes ? line : 3;
  std::ptrdiff_t down = orientation.transposes ? 3 : line;
  const std::uint8_t* corner = stored.data[0];
  if (orientation.flips_x) corner += (size.width - 1) * std::exchange(right, -right);
  if (orientation.flips_y) corner += (size.height - 1) * std::exchange(down, -down);
  const auto width = static_cast<std::size_t>(size.width);
  for (int y = 0; y < size.height; ++y, out += 3 * width) {
    const std::uint8_t* const row = corner + (y * down);
    if (right == 3) {
      std::memcpy(out, row, 3 * width);
    } else {
      for (std::ptrdiff_t x = 0; x < size.width; ++x)
        std::memcpy(out + (3 * x), row + (x * right), 3);
    }
  }
}

}  // namespace

void RgbConverter::convert(const AVFrame& frame, Orientation orientation, Size size,
                           std::span<std::uint8_t> rgb) {
  const bool is_upright = orientation == Orientation{};
  if (is_upright && size == Size{frame.width, frame.height} && yuv420_to_rgb(frame, rgb.data()))
    return;
  const Size stored = orientation.turned(size);
  SwsContext* const scaler = &scaler_for(frame, stored);
  if (is_upright && size.width % group == 0) {
    const std::array<std::uint8_t*, 4> planes{rgb.data()};
    const std::array<int, 4> lines{3 * size.width};
    sws_scale(scaler, frame.data, frame.linesize, 0, frame.height, planes.data(), lines.data());
    return;
  }
  const Size room{stored.width + group, stored.height};
  if (!padded_ || room != Size{padded_->width, padded_->height})
    padded_ = make_frame(AV_PIX_FMT_RGB24, room.width, room.height);
  sws_scale(scaler, frame.data, frame.linesize, 0, frame.height, padded_->data, padded_->linesize);
  copy_as_shown(*padded_, orientation, size, rgb.data());
}

SwsContext& RgbConverter::scaler_for(const AVFrame& frame, Size size) {
  const Kind kind{
      {frame.width, frame.height}, frame.format, frame.colorspace, frame.color_range, size};
  if (const auto known = scalers_.find(kind); known != scalers_.end()) return *known->second;
  if (scalers_.size() == most_scalers) scalers_.clear();
  return *scalers_.emplace(kind, make_scaler(frame, size)).first->second;
}

}  // namespace taco
