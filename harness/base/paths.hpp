// Paths as users write them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace harness::base {

// `path` made absolute from `folder`, with a leading ~ as the home folder.
inline std::filesystem::path resolve_path(std::string_view path,
                                          const std::filesystem::path& folder) {
  const char* const home = std::getenv("HOME");
  if (home != nullptr && (path == "~" || path.starts_with("~/"))) {
    return std::string(home).append(path.substr(1));
  }
  // ".." stays, since after a link it doesn't undo the step before it.
  std::filesystem::path resolved;
  for (const std::filesystem::path& part : folder / path) {
    if (part != ".") resolved /= part;
  }
  return resolved;
}

// By their names alone.
inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

// That folder of the harness's cache. Empty for a user with no home folder.
inline std::filesystem::path cache_folder(const std::string& name) {
  for (const auto& [variable, below] : {std::pair{"HARNESS_CACHE_DIR", ""},
                                        {"XDG_CACHE_HOME", "harness"},
                                        {"HOME", ".cache/harness"}}) {
    const char* const top = std::getenv(variable);
    if (top != nullptr && *top != '\0') return std::filesystem::path(top) / below / name;
  }
  return {};
}

}  // namespace harness::base
