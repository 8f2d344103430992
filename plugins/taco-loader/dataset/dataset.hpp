// The sequences that a dataset's CSV lists and its folders really hold.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace taco {

// What a sample is made of.
struct Shape {
  std::size_t context_views = 4;
  std::size_t target_views = 3;
  std::size_t past = 4;
  std::size_t future = 8;
  bool has_masks = false;

  [[nodiscard]] std::size_t views() const { return context_views + target_views; }
  [[nodiscard]] std::size_t span() const { return past + future; }
  [[nodiscard]] std::size_t frames() const {
    return (context_views * past) + (target_views * span());
  }
};

// Which values of calib_status will do.
enum class Calibrated : std::uint8_t { good, not_bad, any };

struct Sequence {
  std::string id;
  std::size_t line = 0;  // in the CSV
  std::size_t frames = 0;
  std::vector<std::string> cameras;
  // From the root, unless they are absolute.
  std::string video_folder;
  std::string mask_folder;
  std::string calibration;
};

// The rows that were left out for one reason.
struct LeftOut {
  std::string reason;
  std::size_t rows = 0;
  std::string example;  // the first
};

struct Dataset {
  std::filesystem::path root;
  std::size_t rows = 0;
  std::vector<Sequence> sequences;
  std::vector<LeftOut> left_out;

  [[nodiscard]] std::filesystem::path video(const Sequence& sequence, std::size_t camera) const;
  [[nodiscard]] std::filesystem::path masks(const Sequence& sequence, std::size_t camera) const;
  [[nodiscard]] std::filesystem::path calibration(const Sequence& sequence) const {
    return root / sequence.calibration;
  }

  // "2 because their ... (line 3: ...); 1 because ...".
  [[nodiscard]] std::string why_left_out() const;
};

// Keeps the rows that can give such samples. It looks for their files, but opens none. Throws
// harness::Error if the CSV can't be read.
Dataset index_dataset(const std::filesystem::path& root, const std::filesystem::path& csv,
                      const Shape& shape, Calibrated calibrated);

}  // namespace taco
