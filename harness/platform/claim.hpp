// Tells other processes that this one is going to write a file, which need not exist yet.
#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

namespace harness::platform {

// It locks a hidden neighbour of the file, and removes that when it goes. One that a killed process
// left stops nobody.
class Claim {
 public:
  // Throws std::system_error if the folder can't be written.
  explicit Claim(const std::filesystem::path& file);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  // False if another process has claimed the file.
  [[nodiscard]] bool is_held() const { return lock_.is_open(); }

 private:
  [[nodiscard]] bool is_in_place() const;

  std::filesystem::path path_;
  base::Descriptor lock_;
};

}  // namespace harness::platform
