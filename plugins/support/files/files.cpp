#include "files/files.hpp"

#include <harness/plugin.hpp>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <random>
#include <string>

#include "value/encoding.hpp"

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

std::string read_text(const fs::path& file, std::size_t most_mib) {
  std::error_code unknown;
  if (fs::is_directory(file, unknown))
    throw Error("can't read " + file.string() + ": it is a folder");
  std::ifstream in(file, std::ios::binary);
  if (!in) throw Error("can't read " + file.string() + ": " + std::strerror(errno));
  const auto require_at_most = [&](std::uintmax_t size) {
    if (size <= most_mib << 20U) return;
    throw Error(file.string() + " is larger than the " + std::to_string(most_mib) +
                " MiB that it may have; is it the right file?");
  };
  if (const auto size = fs::file_size(file, unknown); !unknown) require_at_most(size);
  std::string bytes;
  for (std::array<char, 1U << 14U> piece; in.read(piece.data(), piece.size()).gcount() > 0;) {
    require_at_most(bytes.size() + in.gcount());  // a pipe has no size to ask for
    bytes.append(piece.data(), in.gcount());
  }
  if (in.bad()) throw Error("can't read " + file.string() + ": " + std::strerror(errno));
  return value::to_utf8(std::move(bytes));
}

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
