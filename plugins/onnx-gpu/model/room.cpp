#include "model/room.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "model/tensor.hpp"

namespace onnx_gpu {
namespace {

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

}  // namespace

Room::Room() : size_(usable_memory() / 2) {}

void Room::take(std::size_t bytes, const char* what, const char* way_out) {
  if (bytes > size_ - taken_) {
    throw harness::Error(
        fmt::format("{} would take at least {}, and the limit is half of the memory, {}; {}", what,
                    bytes_text(taken_ + bytes), bytes_text(size_), way_out));
  }
  taken_ += bytes;
}

}  // namespace onnx_gpu
