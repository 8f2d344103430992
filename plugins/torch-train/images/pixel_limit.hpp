// A file of a few bytes can declare a picture of many gigabytes. OpenCV has no call that reads just
// a header, and its own limit can be set only in the environment, so this one stands in its
// allocator. There it covers every format, and what scaling makes of a thin picture.
#pragma once

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <opencv2/core.hpp>

#include <filesystem>
#include <stdexcept>

namespace torch_train {

inline constexpr int largest_square = 16'384;

class PixelLimit final : public cv::MatAllocator {
 public:
  // From here on, making a larger cv::Mat throws std::length_error.
  static void impose() {
    static PixelLimit limit;
    cv::Mat::setDefaultAllocator(&limit);
  }

  static void check(double width, double height) {
    if (width * height <= static_cast<double>(largest_square) * largest_square) return;
    throw std::length_error(
        fmt::format("{:.0f}x{:.0f} pixels are too many; {}", width, height, advice()));
  }

  static std::string advice() {
    return fmt::format("the most is as many as {0}x{0}", largest_square);
  }

  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    if (dimensions == 2) check(sizes[1], sizes[0]);
    return cv::Mat::getStdAllocator()->allocate(dimensions, sizes, type, data, step, access, usage);
  }

  bool allocate(cv::UMatData* data, cv::AccessFlag access,
                cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(data, access, usage);
  }

  void deallocate(cv::UMatData* data) const override {
    cv::Mat::getStdAllocator()->deallocate(data);
  }
};

// Does `work`, and names the file if that is too large. `doing` is such as "read the image".
void within_pixel_limit(const char* doing, const std::filesystem::path& file, const auto& work) {
  const auto error = [&](const std::string& why) {
    return harness::Error(fmt::format("can't {} {}: {}", doing, file.string(), why));
  };
  try {
    work();
  } catch (const std::length_error& excess) {
    throw error(excess.what());
  } catch (const cv::Exception& failure) {
    throw error(failure.func == "validateInputImageSize"
                    ? "it declares too many pixels; " + PixelLimit::advice()
                    : failure.err);
  }
}

}  // namespace torch_train
