// The size of a picture, and the way up that it is shown.
#pragma once

#include <compare>
#include <cstddef>
#include <string>

namespace taco {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] std::size_t pixels() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  [[nodiscard]] std::size_t rgb_bytes() const { return 3 * pixels(); }
  [[nodiscard]] std::string text() const {
    return std::to_string(width) + 'x' + std::to_string(height);
  }

  auto operator<=>(const Size&) const = default;
};

// From the stored picture to the one shown: first the transposition, then the flips.
struct Orientation {
  bool transposes = false;
  bool flips_x = false;
  bool flips_y = false;

  // A stored size as it is shown, or the other way round.
  [[nodiscard]] Size turned(Size size) const {
    return transposes ? Size{size.height, size.width} : size;
  }

  bool operator==(const Orientation&) const = default;
};

}  // namespace taco
