#include "video_reader.hpp"

#include <gtest/gtest.h>
#include <harness/plugin.hpp>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "rgb_converter.hpp"
#include "sample_video.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;

std::size_t hash_of(const AVFrame& rgb) {
  std::string pixels;
  for (std::ptrdiff_t y = 0; y < rgb.height; ++y) {
    pixels.append(reinterpret_cast<const char*>(rgb.data[0] + (y * rgb.linesize[0])),
                  3 * static_cast<std::size_t>(rgb.width));
  }
  return std::hash<std::string>()(pixels);
}

// Returns how many different frames there are.
std::size_t expect_seeks_to_match_a_sequential_decode(const fs::path& file) {
  VideoReader reader(file, 1);
  RgbConverter converter;
  std::vector<std::size_t> sequential;
  sequential.reserve(reader.frame_count());
  for (std::size_t i = 0; i < reader.frame_count(); ++i)
    sequential.push_back(hash_of(converter.convert(reader.next())));
  EXPECT_THROW(reader.next(), harness::Error) << file;

  const std::size_t stride = 1 + (sequential.size() / 40);
  for (std::size_t back = 0; back < sequential.size(); back += stride) {
    const std::size_t first = sequential.size() - 1 - back;
    reader.seek(first);
    for (std::size_t i = first; i < std::min(first + 2, sequential.size()); ++i) {
      EXPECT_EQ(hash_of(converter.convert(reader.next())), sequential[i]) << file << " frame " << i;
    }
  }
  return std::set(sequential.begin(), sequential.end()).size();
}

TEST(VideoReader, SeeksExactlyInTheSample) {
  const fs::path file =
      fs::temp_directory_path() / ("harness-test-" + std::to_string(::getpid()) + ".mp4");
  av_log_set_level(AV_LOG_ERROR);
  write_sample_video(file);
  EXPECT_EQ(expect_seeks_to_match_a_sequential_decode(file), 120U);
  fs::remove(file);
}

TEST(VideoReader, SeeksExactlyInRealFiles) {
  const char* const data = std::getenv("HARNESS_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "HARNESS_TEST_DATA isn't set";
  for (const auto& entry : fs::directory_iterator(fs::path(data) / "video")) {
    if (entry.path().has_extension()) {
      EXPECT_GT(expect_seeks_to_match_a_sequential_decode(entry.path()), 0U);
    }
  }
}

}  // namespace
}  // namespace taco
