#include "scan.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

namespace debug_nans {
namespace {

// Without its sign, a float's bits are those of infinity, or greater for a NaN.
template <class Bits>
Tally scan_bits(const harness::Tensor& tensor, Bits infinity, std::int64_t parts = 1) {
  const auto* bytes = static_cast<const std::byte*>(tensor.read());
  if (bytes == nullptr) return {};
  Tally tally;
  // A block of fixed size with narrow counts, which compilers vectorize.
  std::array<Bits, 256> block{};
  for (std::int64_t left = tensor.elements() * parts; left > 0; left -= std::ssize(block)) {
    const std::size_t size = std::min(left, std::ssize(block)) * sizeof(Bits);
    if (size < sizeof block) block.fill(0);
    std::memcpy(block.data(), bytes, size);
    bytes += size;
    Bits nans = 0;
    Bits infinities = 0;
    for (const Bits bits : block) {
      const auto magnitude = static_cast<Bits>(bits & std::numeric_limits<Bits>::max());
      nans = static_cast<Bits>(nans + (magnitude > infinity ? 1 : 0));
      infinities = static_cast<Bits>(infinities + (magnitude == infinity ? 1 : 0));
    }
    tally = {tally.nans + nans, tally.infinities + infinities};
  }
  return tally;
}

}  // namespace

Tally scan(const harness::Tensor& tensor) {
  const std::string& type = tensor.dtype;
  const std::int64_t parts = type.starts_with("complex") ? 2 : 1;
  if (type == "float16") return scan_bits<std::int16_t>(tensor, 0x7C00);
  if (type == "bfloat16") return scan_bits<std::int16_t>(tensor, 0x7F80);
  if (type == "float32" || type == "complex64")
    return scan_bits<std::int32_t>(tensor, 0x7F800000, parts);
  if (type == "float64" || type == "complex128")
    return scan_bits<std::int64_t>(tensor, 0x7FF0000000000000, parts);
  return {};
}

}  // namespace debug_nans
