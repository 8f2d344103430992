// The two sides of a comparison.
#pragma once

#include <array>
#include <cstddef>

namespace harness::gate {

// The base's, then the new side's.
template <class T>
using Both = std::array<T, 2>;

constexpr const char* side_name(std::size_t side) { return side == 0 ? "base" : "new"; }

}  // namespace harness::gate
