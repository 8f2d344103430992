#include "page_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/descriptor.hpp"
#include "names.hpp"

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace taco {
namespace {

#ifdef __linux__
// Nothing if the kernel won't say. It calls every page cached to anyone who couldn't write the
// file.
std::optional<bool> is_cached(const std::filesystem::path& file,
                              const harness::base::Descriptor& open) {
  struct statfs system{};
  if (::fstatfs(open.number(), &system) == 0 && system.f_type == TMPFS_MAGIC) return true;
  struct stat status{};
  if (::fstat(open.number(), &status) != 0) return std::nullopt;
  if (::geteuid() != 0 && ::geteuid() != status.st_uid && ::access(file.c_str(), W_OK) != 0)
    return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, open.number(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  std::vector<unsigned char> pages(((size - 1) / ::sysconf(_SC_PAGESIZE)) + 1);
  const bool is_known = ::mincore(start, size, pages.data()) == 0;
  ::munmap(start, size);
  if (!is_known) return std::nullopt;
  return std::ranges::any_of(pages, [](unsigned char page) { return page % 2 == 1; });
}
#endif

}  // namespace

PageCache::Outcome PageCache::evict_file([[maybe_unused]] const std::filesystem::path& file,
                                         [[maybe_unused]] int attempts) {
#ifdef __linux__
  const harness::base::Descriptor open(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!open.is_open()) return Outcome::evicted;  // loading it will say why
  // Pages that are being read ahead, or that a download hasn't written out yet, go only later.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (attempt > 0) ::fdatasync(open.number());
    if (attempt > 1) ::usleep(10'000);
    if (::posix_fadvise(open.number(), 0, 0, POSIX_FADV_DONTNEED) != 0) return Outcome::stayed;
    const std::optional<bool> stayed = is_cached(file, open);
    if (stayed == false) return Outcome::evicted;
    if (!stayed && attempt > 0) return Outcome::unverified;
  }
  return Outcome::stayed;
#else
  return Outcome::unsupported;
#endif
}

void PageCache::evict(const std::vector<std::filesystem::path>& files) {
  if (outcome_ == Outcome::left_alone) return;
  for (const std::filesystem::path& file : files)
    outcome_ = std::max(outcome_, evict_file(file, outcome_ == Outcome::stayed ? 1 : 4));
}

void PageCache::report(harness::State& state) const {
  state.section(harness::KeyValues(cold_title)
                    .add("loader's caches", "cleared")
                    .add(page_cache_item, description()));
  if (outcome_ <= Outcome::unverified) return;
  state.finding(harness::Severity::warning,
                "the page cache wasn't cold, so the times may leave out the disk: " + description(),
                "page-cache");
}

std::string PageCache::description() const {
  switch (outcome_) {
    case Outcome::left_alone:
      return "left as it was, so the files may have come from memory";
    case Outcome::evicted:
      return "the files were evicted, and checked to be gone";
    case Outcome::unverified:
      return "the files were evicted, which only their owner could have checked";
    case Outcome::stayed:
      return "some files stayed in it, as on tmpfs or while another process maps them";
    default:
      return "left as it was, since this system can't evict a file";
  }
}

}  // namespace taco
