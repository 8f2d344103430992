// Programs and shared libraries, as files.
#pragma once

#include <filesystem>
#include <string>

namespace harness::platform {

bool is_native_code(const std::filesystem::path& file);

// The bytes that the loader maps, which `strip` leaves as they are. All of a file that isn't
// 64-bit ELF.
std::string loaded_bytes(const std::filesystem::path& file);

}  // namespace harness::platform
