// Reading users' text, and writing where the disk may be full and others may write too.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace harness::files {

// As UTF-8, from that, UTF-16 or UTF-32, with no byte order mark. Throws harness::Error.
std::string read_text(const std::filesystem::path& file, std::size_t most_mib);

// Throws harness::Error unless all of `bytes` were written.
void write(const std::filesystem::path& file, std::string_view bytes);

// Has `make` write a file or folder as a hidden draft beside `target`, and renames that. So the
// target is either whole or as it was. It replaces a file, but not a folder that holds anything.
// Throws what `make` does, or std::filesystem::filesystem_error.
void make_whole(const std::filesystem::path& target,
                const std::function<void(const std::filesystem::path& draft)>& make);

// Removes the drafts that killed writers left in `folder`, once they are a day old. Only their age
// can tell, since a writer may be on another machine, and not every shared folder has locks.
void remove_old_drafts(const std::filesystem::path& folder);

}  // namespace harness::files
