#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace harness::platform {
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

// Machines and containers that share a folder may have processes with the same id.
std::string draft_name() {
  return ".harness-" + std::to_string(::getpid()) + '-' + std::to_string(std::random_device()()) +
         ".tmp";
}

void write_durably(const Descriptor& file, std::string_view bytes) {
  write_all(file.number(), bytes);
  if (::fsync(file.number()) != 0) throw_errno("can't flush");
}

// Names the file only once it is whole, so that a writer that is killed leaves nothing. False if
// the system can't do that.
bool write_unnamed([[maybe_unused]] const fs::path& path, [[maybe_unused]] std::string_view bytes) {
#ifdef O_TMPFILE
  const Descriptor file(::open(path.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file.is_open()) return false;
  write_durably(file, bytes);
  const std::string link = "/proc/self/fd/" + std::to_string(file.number());
  return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

// A hidden neighbour of the target, so that renaming it is atomic.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(fs::weakly_canonical(target)), path_(target_.parent_path() / draft_name()) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { ::unlink(path_.c_str()); }

  [[nodiscard]] Descriptor create() const {
    return open_file(path_, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  }

  void commit(std::string_view bytes) const {
    if (!write_unnamed(path_, bytes)) write_durably(create(), bytes);
    fs::rename(path_, target_);
  }

 private:
  fs::path target_;
  fs::path path_;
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

void replace_file(const fs::path& path, std::string_view bytes) {
  on_file("write", path, [&] {
    if (fs::is_other(path)) {
      write_all(open_file(path, O_WRONLY).number(), bytes);
    } else {
      Draft(path).commit(bytes);
    }
  });
}

void prepare_to_write(const fs::path& path) {
  on_file("write", path, [&] {
    if (fs::is_directory(path) || !path.has_filename()) fail(std::errc::is_a_directory);
    if (fs::exists(path) && ::access(path.c_str(), W_OK) != 0) throw_errno("not writable");
    if (fs::is_other(path)) return;
    fs::create_directories(fs::absolute(path).parent_path());
    Draft(path).create().close();
  });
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

}  // namespace harness::platform
