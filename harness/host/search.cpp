#include "host/search.hpp"

#include <cstdlib>
#include <set>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace harness::host {

namespace fs = std::filesystem;

// cmake/Layout.cmake writes these notes.
constexpr const char* left_out_extension = ".left-out";

std::optional<Location> find_plugin(const std::string& name, const SearchPath& folders) {
  std::error_code unreadable;
  for (const fs::path& folder : folders) {
    for (const std::string& file : {name + ".so", "lib" + name + ".so"}) {
      if (fs::is_regular_file(folder / file, unreadable)) return Location{.library = folder / file};
    }
  }
  for (const fs::path& folder : folders) {
    const std::string note = base::read_file_or_empty(folder / (name + left_out_extension));
    if (!note.empty()) return Location{.left_out = std::string(base::trim(note))};
  }
  return std::nullopt;
}

std::vector<std::string> plugin_names(const SearchPath& folders) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const fs::path& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
      const fs::path extension = entry.path().extension();
      if (extension != ".so" && extension != left_out_extension) continue;
      const std::string stem = entry.path().stem();
      names.insert(stem.starts_with("lib") ? stem.substr(3) : stem);
    }
  }
  return {names.begin(), names.end()};
}

SearchPath search_path_from_environment() {
  SearchPath folders;
  const char* const text = std::getenv("HARNESS_PLUGIN_PATH");
  for (const std::string& folder : base::split(text == nullptr ? "" : text, ':')) {
    if (!folder.empty()) folders.push_back(base::resolve_path(folder, fs::current_path()));
  }
  return folders;
}

}  // namespace harness::host
