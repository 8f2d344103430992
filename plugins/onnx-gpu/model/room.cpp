#include "model/room.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include "memory/memory.hpp"
#include "model/tensor.hpp"

namespace onnx_gpu {

Room::Room() : size_(harness::memory::usable() / 2) {}

void Room::take(std::size_t bytes, const char* what, const char* way_out) {
  if (bytes > size_ - taken_) {
    throw harness::Error(
        fmt::format("{} would take at least {}, and the limit is half of the memory, {}; {}", what,
                    bytes_text(taken_ + bytes), bytes_text(size_), way_out));
  }
  taken_ += bytes;
}

}  // namespace onnx_gpu
