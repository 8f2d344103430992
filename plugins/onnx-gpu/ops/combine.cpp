#include "ops/combine.hpp"

#include <algorithm>
#include <cmath>

#include "ops/call.hpp"

namespace onnx_gpu {
namespace {

// Integers wrap around, as on the device.
template <class T>
T wrapping(Combine how, T x, T y) {
  using Bits = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const auto a = static_cast<Bits>(x);
  const auto b = static_cast<Bits>(y);
  if (how == Combine::add) return static_cast<T>(a + b);
  return static_cast<T>(how == Combine::sub ? a - b : a * b);
}

double divide(Combine how, double x, double y) {
  return how == Combine::div ? x / y : std::fmod(x, y);
}

std::int64_t divide(Combine how, std::int64_t x, std::int64_t y) {
  require(y != 0, "it divides an integer by zero");
  if (y == -1) return how == Combine::div ? wrapping(Combine::mul, x, y) : 0;
  if (how == Combine::div) return x / y;
  const std::int64_t left = x % y;
  return how == Combine::mod && left != 0 && (left < 0) != (y < 0) ? left + y : left;
}

template <class T>
T combined(Combine how, T x, T y) {
  switch (how) {
    case Combine::first:
      return x;
    case Combine::div:
    case Combine::mod:
    case Combine::fmod:
      return divide(how, x, y);
    case Combine::min:
      return std::min(x, y);
    case Combine::max:
      return std::max(x, y);
    case Combine::prelu:
      return x < 0 ? wrapping(Combine::mul, x, y) : x;
    case Combine::equal:
      return static_cast<T>(x == y);
    case Combine::less:
      return static_cast<T>(x < y);
    case Combine::greater:
      return static_cast<T>(x > y);
    case Combine::less_or_equal:
      return static_cast<T>(x <= y);
    case Combine::greater_or_equal:
      return static_cast<T>(x >= y);
    default:
      return wrapping(how, x, y);
  }
}

}  // namespace

double combine(Combine how, double x, double y) { return combined(how, x, y); }
std::int64_t combine(Combine how, std::int64_t x, std::int64_t y) { return combined(how, x, y); }

}  // namespace onnx_gpu
