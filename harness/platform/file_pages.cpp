#include "platform/file_pages.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "base/descriptor.hpp"

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace harness::platform {

#ifdef __linux__

void reload_pages(const std::vector<std::filesystem::path>& files) {
  const auto open = [](const std::filesystem::path& file) {
    return base::Descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  };
  // The first file to be read gets the pages that were freed last. Were they dropped in the same
  // order, two files would trade pages every time, whichever came first.
  for (const std::filesystem::path& file : std::set(files.begin(), files.end())) {
    const base::Descriptor opened = open(file);
    ::fdatasync(opened.number());  // a fresh build's pages aren't dropped until they are written
    ::posix_fadvise(opened.number(), 0, 0, POSIX_FADV_DONTNEED);
  }
  std::vector<char> buffer(files.empty() ? 0 : 1U << 16U);
  for (const std::filesystem::path& file : files) {
    const base::Descriptor opened = open(file);
    while (::read(opened.number(), buffer.data(), buffer.size()) > 0) {
    }
  }
}

bool can_reload_pages(const std::filesystem::path& file) {
  struct statfs system{};
  return ::statfs(file.c_str(), &system) != 0 || system.f_type != TMPFS_MAGIC;
}

#else

void reload_pages(const std::vector<std::filesystem::path>& /*files*/) {}

bool can_reload_pages(const std::filesystem::path& /*file*/) { return false; }

#endif

}  // namespace harness::platform
