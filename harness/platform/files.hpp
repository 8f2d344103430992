// Reading and writing files without losing any. Failures throw std::system_error with the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "platform/descriptor.hpp"

namespace harness::platform {

Descriptor open_file(const std::filesystem::path& path, int flags);

// Fails for a file longer than `limit`.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

// For files under /proc and /sys, which may not exist: empty if it can't be read.
std::string read_file_or_empty(const std::filesystem::path& path);

// Readers see the old file or the whole new one. A link is followed, and a device or pipe is
// written in place.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

// Creates the file's folder, and fails if replace_file would. It leaves the file as it is.
void prepare_to_write(const std::filesystem::path& path);

// Text that changes when a regular file does: its size and time. Empty for anything else.
std::string file_stamp(const std::filesystem::path& path);

// False if another process holds the file. The lock goes when the descriptor is closed.
bool try_lock(const Descriptor& file);

std::filesystem::path executable_path();

}  // namespace harness::platform
