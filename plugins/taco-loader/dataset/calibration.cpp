#include "calibration.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "files/files.hpp"

namespace taco {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_mib = 4;

// From a flat list, or a list of rows.
template <std::size_t Count>
std::array<double, Count> numbers_of(const Json& entry, const char* key) {
  const auto found = entry.find(key);
  if (found == entry.end()) throw harness::Error(fmt::format("has no '{}'", key));
  std::array<double, Count> numbers{};
  std::size_t count = 0;
  for (const Json& row : *found) {
    for (const Json& number : row) {  // a number iterates over itself
      if (!number.is_number() || !found->is_array() || row.is_object()) {
        const bool is_culprit = number.is_primitive() && !number.is_number();
        throw harness::Error(fmt::format("has a '{}' that isn't a list of numbers{}", key,
                                         is_culprit ? ": it holds " + number.dump() : ""));
      }
      if (count < Count) numbers.at(count) = number.get<double>();
      ++count;
    }
  }
  if (count != Count)
    throw harness::Error(fmt::format("has {} numbers in '{}', but needs {}", count, key, Count));
  return numbers;
}

Camera camera_of(const Json& entry) {
  Camera camera{.intrinsics = numbers_of<9>(entry, "K")};
  const auto rotation = numbers_of<9>(entry, "R");
  const auto translation = numbers_of<3>(entry, "T");
  for (std::size_t row = 0; row < 3; ++row) {
    std::copy_n(&rotation.at(3 * row), 3, &camera.extrinsics.at(4 * row));
    camera.extrinsics.at((4 * row) + 3) = translation.at(row);
  }
  return camera;
}

Json parse(const std::filesystem::path& file) {
  try {
    return Json::parse(harness::files::read_text(file, most_mib), nullptr, true, true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw harness::Error(
        fmt::format("{} isn't valid JSON: {}", file.string(), cause.substr(cause.find(' ') + 1)));
  }
}

}  // namespace

Calibration::Calibration(std::filesystem::path file) : file_(std::move(file)) {
  const Json cameras = parse(file_);
  if (!cameras.is_object())
    throw harness::Error(file_.string() + " must be a JSON object keyed by camera");
  for (const auto& [id, json] : cameras.items()) {
    try {
      const Entry entry{camera_of(json), numbers_of<2>(json, "imgSize")};
      if (std::ranges::min(entry.size) <= 0) throw harness::Error("has an 'imgSize' of no pixels");
      entries_.emplace(id, entry);
    } catch (const harness::Error& fault) {
      entries_.emplace(id, fault.what());
    }
  }
}

Camera Calibration::camera(const std::string& id, Size size) const {
  const auto found = entries_.find(id);
  if (found == entries_.end())
    throw harness::Error(fmt::format("{} has no camera {}", file_.string(), id));
  if (const auto* const fault = std::get_if<std::string>(&found->second))
    throw harness::Error(fmt::format("{}: camera {} {}", file_.string(), id, *fault));
  auto [camera, calibrated_at] = std::get<Entry>(found->second);
  for (std::size_t column = 0; column < 3; ++column) {
    camera.intrinsics.at(column) *= size.width / calibrated_at[0];
    camera.intrinsics.at(3 + column) *= size.height / calibrated_at[1];
  }
  return camera;
}

}  // namespace taco
