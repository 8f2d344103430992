#pragma once

#include <filesystem>
#include <string>

namespace taco {

// As UTF-8, from that or UTF-16, with no byte order mark. Throws harness::Error.
std::string read_text(const std::filesystem::path& file);

}  // namespace taco
