// How much a dataset's folders hold.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace taco {

struct FolderUsage {
  std::string name;
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
  bool is_whole = true;  // not if time ran out, or a part couldn't be read
};

// An entry for each folder in `root`, by name, then one for its own files if it has any. Links are
// followed, and a file with several names counts once. The folders take turns, so that each has
// been begun when `limit` ends the scan.
std::vector<FolderUsage> scan_disk_usage(const std::filesystem::path& root, harness::Seconds limit);

}  // namespace taco
