#include "worker/heap_layout.hpp"

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

namespace harness::worker {

void shuffle_heap(std::uint32_t seed) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t pieces = 64;
  std::mt19937 random(seed);
  const auto up_to = [&](std::size_t most) { return 1 + (random() % most); };

  // Small pieces use up the holes that earlier allocations left, and half of them become new holes.
  // The last moves the top of the heap.
  using Piece = std::unique_ptr<std::byte[]>;  // NOLINT(modernize-avoid-c-arrays): uninitialized
  static std::vector<Piece> kept(pieces + 1);
  for (Piece& piece : kept)
    piece.reset(new std::byte[up_to(&piece == &kept.back() ? 16 * page : 1024)]);
  for (std::size_t i = 0; i < pieces; ++i) {
    if (random() % 2 == 0) kept[i].reset();
  }
  // Large arrays are mapped next to this, which matters where addresses aren't randomized.
  std::ignore = ::mmap(nullptr, page * up_to(512), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace harness::worker
