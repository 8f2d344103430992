#include "engine/difference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace onnx_gpu {
namespace {

Tensor reals(const std::vector<float>& values) { return Tensor::of(values); }
Tensor whole(const Shape& values) { return Tensor::of(values); }

TEST(Difference, IsRelativeToTheElementAndTheTypicalSize) {
  const Difference found = difference(reals({1, 3.5F}), reals({1, 3}));
  EXPECT_DOUBLE_EQ(found.error, 0.5 / (3 + 2));
  EXPECT_EQ(found.text, "element 1 is 3.5 and not 3");
}

TEST(Difference, SeesAWrongScoreAmongLargeBoxes) {
  std::vector<float> right(84, 0.5F);
  right[0] = 640;
  std::vector<float> wrong = right;
  wrong[9] = 0.6F;
  EXPECT_GT(difference(reals(wrong), reals(right)).error, 1e-2);
}

TEST(Difference, NansAndInfinitiesMustMatch) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float nan = std::nanf("");
  EXPECT_EQ(difference(reals({nan, -infinity}), reals({nan, -infinity})).error, 0);
  EXPECT_EQ(difference(reals({nan}), reals({1})).error, infinity);
  EXPECT_EQ(difference(reals({1}), reals({nan})).error, infinity);
  EXPECT_EQ(difference(reals({infinity}), reals({-infinity})).error, infinity);
}

TEST(Difference, IntegersAndShapesAreExact) {
  constexpr std::int64_t large = std::int64_t{1} << 60U;
  EXPECT_TRUE(std::isinf(difference(whole({large + 1}), whole({large})).error));
  EXPECT_TRUE(std::isinf(difference(reals({1}), reals({1, 1})).error));
}

TEST(Difference, TiesMayFallEitherWay) {
  const Tensor values = reals({5, 1, 5, 4});
  EXPECT_EQ(difference_of_choices(whole({2, 0}), whole({0, 2}), values, 0).error, 0);
  EXPECT_DOUBLE_EQ(difference_of_choices(whole({0, 3}), whole({0, 2}), values, 0).error,
                   1.0 / (5 + 5));
  EXPECT_TRUE(std::isinf(difference_of_choices(whole({0, 0}), whole({0, 2}), values, 0).error));
  EXPECT_TRUE(std::isinf(difference_of_choices(whole({0, 4}), whole({0, 2}), values, 0).error));
}

TEST(Difference, LetsAFewQuantizedLevelsRoundTheOtherWay) {
  const Tensor right = Tensor::of(Shape(12, 5));
  const auto error_with = [&](std::size_t changed, std::int64_t level) {
    Shape levels(12, 5);
    std::fill_n(levels.begin(), changed, level);
    return difference_of_levels(Tensor::of(levels), right, 1).error;
  };
  EXPECT_EQ(error_with(3, 4), 0);
  EXPECT_GT(error_with(1, 7), 1);
  EXPECT_GT(error_with(12, 6), 1);
}

}  // namespace
}  // namespace onnx_gpu
