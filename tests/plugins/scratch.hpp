// A folder for one test's files.
#pragma once

#include <gmock/gmock.h>
#include <harness/plugin.hpp>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

class Scratch : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("harness-test-" + std::to_string(::getpid()));
};

// Matches a function that throws a harness::Error with this in its message.
inline auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<harness::Error>(testing::HasSubstr(text));
}
