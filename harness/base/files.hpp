// Reading and writing files without losing any. Failures throw std::system_error with the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace harness::base {

Descriptor open_file(const std::filesystem::path& path, int flags);

// Fails for a file longer than `limit`.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

// For files under /proc and /sys, which may not exist: empty if it can't be read.
std::string read_file_or_empty(const std::filesystem::path& path);

// In place, for a file that nobody else reads yet.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Has `make` write a file or folder as a hidden draft beside `target`, flushes that to the disk and
// renames it. So the target is either whole or as it was. It replaces a file, but not a folder that
// holds anything. What `make` throws passes through.
void make_whole(const std::filesystem::path& target,
                const std::function<void(const std::filesystem::path& draft)>& make);

// Removes the drafts that killed writers left in `folder`, once they are a day old. Only their age
// can tell, since a writer may be on another machine, and not every shared folder has locks.
void remove_old_drafts(const std::filesystem::path& folder);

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

}  // namespace harness::base
