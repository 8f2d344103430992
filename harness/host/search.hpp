// Finding plugins by name, without loading them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace harness::host {

using SearchPath = std::vector<std::filesystem::path>;

struct Location {
  std::filesystem::path library;  // empty if the build left the plugin out
  std::string left_out;           // then why it did
};

// The first NAME.so or libNAME.so, or else the build's note on why there is none.
std::optional<Location> find_plugin(const std::string& name, const SearchPath& folders);

// Every name that find_plugin would find, sorted.
std::vector<std::string> plugin_names(const SearchPath& folders);

// The folders of HARNESS_PLUGIN_PATH.
SearchPath search_path_from_environment();

}  // namespace harness::host
