#include "files/files.hpp"

#include <harness/plugin.hpp>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <random>
#include <string>

namespace harness::files {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".draft-";

// Threads have the same process id, and so may processes of different machines or containers.
std::string draft_name() {
  return std::string(draft_prefix) + std::to_string(::getpid()) + '-' +
         std::to_string(std::random_device()());
}

void discard(const fs::path& draft) {
  std::error_code ignored;
  fs::remove_all(draft, ignored);
}

}  // namespace

void write(const fs::path& file, std::string_view bytes) {
  std::ofstream out(file, std::ios::binary);
  out << bytes;
  out.close();
  if (!out) throw Error("can't write " + file.string() + ": " + std::strerror(errno));
}

void make_whole(const fs::path& target, const std::function<void(const fs::path&)>& make) {
  if (target.has_parent_path()) fs::create_directories(target.parent_path());
  const fs::path draft = target.parent_path() / draft_name();
  try {
    make(draft);
    fs::rename(draft, target);
  } catch (...) {
    discard(draft);
    throw;
  }
}

void remove_old_drafts(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable); entry != fs::directory_iterator();
       entry.increment(unreadable)) {
    if (!entry->path().filename().string().starts_with(draft_prefix)) continue;
    std::error_code gone;
    if (entry->last_write_time(gone) < yesterday && !gone) discard(entry->path());
  }
}

}  // namespace harness::files
