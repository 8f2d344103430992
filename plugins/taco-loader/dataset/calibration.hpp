// A sequence's calibration file: a JSON object keyed by camera.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <variant>

#include "video/geometry.hpp"

namespace taco {

// Both are row-major.
struct Camera {
  std::array<double, 9> intrinsics{};   // K
  std::array<double, 12> extrinsics{};  // [R|T], from the world to the camera
};

class Calibration {
 public:
  // Both throw harness::Error, which names the file. A faulty entry counts only once it is asked
  // for.
  explicit Calibration(std::filesystem::path file);

  // With K rescaled from the entry's imgSize to `size`.
  [[nodiscard]] Camera camera(const std::string& id, Size size) const;

 private:
  struct Entry {
    Camera camera;
    std::array<double, 2> size;
  };

  std::filesystem::path file_;
  std::map<std::string, std::variant<Entry, std::string>> entries_;  // or what is wrong with it
};

}  // namespace taco
