// The pages of memory that hold a file.
#pragma once

#include <filesystem>
#include <vector>

namespace harness::platform {

// Drops the files from the page cache, and then reads them back in their order, which alone
// decides who gets which pages.
//
// Every process that maps a file gets the same physical pages, and those decide which of its code
// and tables collide in the CPU's caches. Two copies of one library can so differ by a tenth for as
// long as they stay cached. A file that can't be read, or that is in use, stays as it is.
void reload_pages(const std::vector<std::filesystem::path>& files);

// False for a file that lives in memory, as on tmpfs.
bool can_reload_pages(const std::filesystem::path& file);

}  // namespace harness::platform
