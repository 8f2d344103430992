// Reading users' text files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace harness::files {

// As UTF-8, from that, UTF-16 or UTF-32, with no byte order mark. Throws harness::Error.
std::string read_text(const std::filesystem::path& file, std::size_t most_mib);

}  // namespace harness::files
