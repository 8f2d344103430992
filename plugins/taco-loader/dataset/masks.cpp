#include "masks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <cstring>

namespace taco {
namespace {

constexpr std::size_t frames_per_mask = 5;
constexpr std::int64_t longest_side = 16'384;

// For each of `to` pixels, the one of `from` under its centre.
std::vector<std::size_t> nearest(std::int64_t from, std::int64_t to) {
  std::vector<std::size_t> sources(static_cast<std::size_t>(to));
  for (std::int64_t i = 0; i < to; ++i) sources[i] = (((2 * i) + 1) * from) / (2 * to);
  return sources;
}

template <std::size_t Bytes>
void resize(const std::byte* mask, std::int64_t height, std::int64_t width, Size size,
            std::byte* out) {
  const std::vector<std::size_t> columns = nearest(width, size.width);
  for (const std::size_t y : nearest(height, size.height)) {
    const std::byte* const row = mask + (y * width * Bytes);
    for (const std::size_t x : columns) {
      std::memcpy(out, row + (x * Bytes), Bytes);
      out += Bytes;
    }
  }
}

auto resize_for(std::size_t bytes) {
  switch (bytes) {
    case 1:
      return resize<1>;
    case 2:
      return resize<2>;
    case 4:
      return resize<4>;
    default:
      return resize<8>;
  }
}

}  // namespace

Masks read_masks(const std::filesystem::path& file, std::size_t first_frame, std::size_t frames,
                 Size size) {
  const harness::npy::File array(file);
  const std::vector<std::int64_t>& shape = array.shape();
  if (array.type().kind == 'f')
    throw harness::Error(file.string() + " holds floats, but masks must be integers or bools");
  if (shape.size() != 3 || std::ranges::count(shape, 0) > 0) {
    throw harness::Error(fmt::format("{} has the shape ({}), but must be (masks, height, width)",
                                     file.string(), fmt::join(shape, ", ")));
  }
  if (std::max(shape[1], shape[2]) > longest_side) {
    throw harness::Error(fmt::format("{} has masks of {}x{}, and a side may have {} pixels",
                                     file.string(), shape[2], shape[1], longest_side));
  }

  const std::size_t bytes = size.pixels() * array.type().size;
  Masks masks{array.type(), std::vector<std::byte>(frames * bytes)};
  std::int64_t previous = -1;
  for (std::size_t i = 0; i < frames; ++i) {
    const std::size_t rounded = (first_frame + i + (frames_per_mask / 2)) / frames_per_mask;
    const std::int64_t index = std::min(static_cast<std::int64_t>(rounded), shape[0] - 1);
    std::byte* const out = &masks.labels[i * bytes];
    if (index == std::exchange(previous, index)) {
      std::memcpy(out, out - bytes, bytes);
    } else {
      resize_for(array.type().size)(array.slice(index).data(), shape[1], shape[2], size, out);
    }
  }
  return masks;
}

}  // namespace taco
