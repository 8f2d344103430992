#include "platform/claim.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"

namespace harness::platform {

Claim::Claim(const std::filesystem::path& file) : path_(weakly_canonical(file)) {
  constexpr std::size_t longest_name = 240;
  path_.replace_filename('.' + path_.filename().string().substr(0, longest_name) + ".lock");
  // The last holder may remove the lock's file between the opening and the locking.
  for (int attempt = 0; attempt < 10 && !is_in_place(); ++attempt) {
    lock_ = base::open_file(path_, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (base::try_lock(lock_)) continue;
    lock_.close();
    return;
  }
}

Claim::~Claim() {
  if (is_in_place()) ::unlink(path_.c_str());
}

bool Claim::is_in_place() const {
  struct stat opened{}, named{};
  return is_held() && ::fstat(lock_.number(), &opened) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace harness::platform
