// An open file or folder, for reading.
#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace taco {

class Descriptor {
 public:
  // On failure it is not open, and errno says why.
  explicit Descriptor(const char* path, int flags = 0, int folder = AT_FDCWD)
      : number_(::openat(folder, path, O_RDONLY | O_CLOEXEC | flags)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

}  // namespace taco
