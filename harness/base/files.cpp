#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace harness::base {
namespace {

namespace fs = std::filesystem;

// Reports any failure of `action` as a failure on `path`.
template <class Action>
auto on_file(const char* verb, const fs::path& path, Action action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(),
                            std::string("can't ") + verb + " '" + path.string() + "'");
  }
}

[[noreturn]] void fail(std::errc error) { throw std::system_error(std::make_error_code(error)); }

constexpr std::string_view draft_prefix = ".draft-";

void sync(const Descriptor& file) {
  if (::fsync(file.number()) != 0) throw_errno("can't flush");
}

// Names the file only once it is whole, so that a writer that is killed leaves nothing. False if
// the system can't do that.
bool write_unnamed([[maybe_unused]] const fs::path& path, [[maybe_unused]] std::string_view bytes) {
#ifdef O_TMPFILE
  const Descriptor file(::open(path.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file.is_open()) return false;
  write_all(file.number(), bytes);
  sync(file);
  const std::string link = "/proc/self/fd/" + std::to_string(file.number());
  return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

// A hidden neighbour of the target, so that renaming it is atomic. Its name has a random part,
// since threads share a process id, and so may machines or containers that share the folder.
struct Draft {
  explicit Draft(const fs::path& wanted)
      : target(fs::weakly_canonical(fs::absolute(wanted))),
        path(target.parent_path() / (std::string(draft_prefix) + std::to_string(::getpid()) + '-' +
                                     std::to_string(std::random_device()()))) {
    fs::create_directories(target.parent_path());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path target;
  fs::path path;
};

}  // namespace

Descriptor open_file(const fs::path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file.is_open()) throw_errno("can't open '" + path.string() + "'");
  return file;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  return on_file("read", path, [&] {
    const Descriptor file = open_file(path, O_RDONLY);
    if (fs::is_regular_file(path) && fs::file_size(path) > limit) fail(std::errc::file_too_large);
    std::string bytes;
    while (const auto more = read_some(file.number())) {
      bytes += *more;
      if (bytes.size() > limit) fail(std::errc::file_too_large);
    }
    return bytes;
  });
}

std::string read_file_or_empty(const fs::path& path) {
  try {
    return read_file(path);
  } catch (const std::system_error&) {
    return {};
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  on_file("write", path,
          [&] { write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).number(), bytes); });
}

void make_whole(const fs::path& target, const std::function<void(const fs::path&)>& make) {
  const Draft draft(target);
  make(draft.path);
  // Otherwise a power cut could leave the new name on an empty file.
  if (fs::is_directory(draft.path)) {
    for (const auto& entry : fs::recursive_directory_iterator(draft.path))
      sync(open_file(entry.path(), O_RDONLY));
  }
  sync(open_file(draft.path, O_RDONLY));
  fs::rename(draft.path, draft.target);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  on_file("write", path, [&] {
    if (fs::is_other(path)) return write_file(path, bytes);
    make_whole(path, [&](const fs::path& draft) {
      if (!write_unnamed(draft, bytes)) write_file(draft, bytes);
    });
  });
}

void prepare_to_write(const fs::path& path) {
  on_file("write", path, [&] {
    if (fs::is_directory(path) || !path.has_filename()) fail(std::errc::is_a_directory);
    if (fs::exists(path) && ::access(path.c_str(), W_OK) != 0) throw_errno("not writable");
    if (!fs::is_other(path)) write_file(Draft(path).path, "");
  });
}

void remove_old_drafts(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable); entry != fs::directory_iterator();
       entry.increment(unreadable)) {
    if (!entry->path().filename().string().starts_with(draft_prefix)) continue;
    std::error_code gone;
    if (entry->last_write_time(gone) < yesterday && !gone) fs::remove_all(entry->path(), gone);
  }
}

std::string file_stamp(const fs::path& path) {
  std::error_code not_a_file;
  const auto size = fs::file_size(path, not_a_file);
  if (not_a_file) return {};
  const auto time = fs::last_write_time(path, not_a_file).time_since_epoch().count();
  return ' ' + std::to_string(size) + ' ' + std::to_string(static_cast<std::int64_t>(time));
}

bool try_lock(const Descriptor& file) {
  // Some network file systems have no locks. That shouldn't stop a run.
  return ::flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

fs::path executable_path() {
#ifdef __APPLE__
  std::string path(PATH_MAX, '\0');
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.c_str());
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

}  // namespace harness::base
