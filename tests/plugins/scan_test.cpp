#include "debug-nans/scan.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace debug_nans {
namespace {

// Longer than a block, with the last of them in the part that is left over.
template <class T>
std::pair<std::int64_t, std::int64_t> tally_of(const char* dtype, T largest, T infinity, T nan) {
  std::vector<T> values(600, largest);
  values[3] = values[599] = nan;
  values[300] = infinity;
  const Tally tally = scan({dtype, {2, 300}, [&] { return values.data(); }});
  return {tally.nans, tally.infinities};
}

template <class T>
auto tally_of(const char* dtype) {
  using Limits = std::numeric_limits<T>;
  return tally_of(dtype, Limits::max(), -Limits::infinity(), -Limits::quiet_NaN());
}

TEST(Scan, KnowsEveryFloat) {
  constexpr std::pair<std::int64_t, std::int64_t> expected{2, 1};
  EXPECT_EQ(tally_of<float>("float32"), expected);
  EXPECT_EQ(tally_of<double>("float64"), expected);
  EXPECT_EQ(tally_of<std::uint16_t>("float16", 0x7BFF, 0xFC00, 0x7C01), expected);
  EXPECT_EQ(tally_of<std::uint16_t>("bfloat16", 0x7F7F, 0xFF80, 0xFFC0), expected);
  EXPECT_EQ(tally_of<float>("int32").first, 0);
}

}  // namespace
}  // namespace debug_nans
