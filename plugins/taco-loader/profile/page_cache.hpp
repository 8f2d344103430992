// Drops files from the operating system's cache, and says how cold that made them.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace taco {

class PageCache {
 public:
  explicit PageCache(bool evicts) : outcome_(evicts ? Outcome::evicted : Outcome::left_alone) {}

  // It takes no privilege, and changes no file. Unless `evicts`, it does nothing.
  void evict(const std::vector<std::filesystem::path>& files);

  // Says which kind of cold it was, going by the least cold file.
  void report(harness::State& state) const;

 private:
  enum class Outcome : std::uint8_t { left_alone, evicted, unverified, stayed, unsupported };

  static Outcome evict_file(const std::filesystem::path& file, int attempts);
  [[nodiscard]] std::string description() const;

  Outcome outcome_;
};

}  // namespace taco
