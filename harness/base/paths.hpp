// Paths as users write them.
#pragma once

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

}  // namespace harness::base
