// A few bytes of a model can declare tensors of any size, so they are counted before they are made.
#pragma once

#include <cstddef>

namespace onnx_gpu {

class Room {
 public:
  // Half of the memory that this process may have, since the engines copy what they are given.
  Room();
  explicit Room(std::size_t bytes) : size_(bytes) {}

  // Throws harness::Error once the sum is too large. `what` is such as "its weights".
  void take(std::size_t bytes, const char* what, const char* way_out);

 private:
  std::size_t size_;
  std::size_t taken_ = 0;
};

}  // namespace onnx_gpu
